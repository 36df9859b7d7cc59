"""Stored secrets. Any role can seal one with the public key; only delivery can open it."""

import base64
import hashlib
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from django.conf import settings

from core.secret_files import kept_secret
from integrations.problems import Problem, Trouble

_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


def seal(secret: str, *, destination: str) -> str:
    """It opens only for the same `destination`, so repointing a row cannot leak its secret."""
    key = X25519PublicKey.from_public_bytes(bytes.fromhex(_public_key()))
    return base64.b64encode(_SUITE.encrypt(secret.encode(), key, destination.encode())).decode()


def unseal(sealed: str, *, destination: str) -> str:
    if not sealed:
        return ""
    if not settings.MAY_UNSEAL:
        raise Trouble(Problem.SECRET_UNREADABLE)
    try:
        key = _private(_private_key())
        return _SUITE.decrypt(base64.b64decode(sealed), key, destination.encode()).decode()
    except (InvalidTag, ValueError):
        raise Trouble(Problem.SECRET_UNREADABLE) from None


def new_private_key() -> str:
    return secrets.token_urlsafe(32)


def public_half(private_key: str) -> str:
    return _private(private_key).public_key().public_bytes_raw().hex()


def _private(text: str) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(hashlib.sha256(text.encode()).digest())


def _private_key() -> str:
    return settings.DELIVERY_KEY or kept_secret(
        settings.SIGNOFF_HOME / "delivery.key", new_private_key
    )


def _public_key() -> str:
    if settings.DELIVERY_PUBLIC_KEY:
        return str(settings.DELIVERY_PUBLIC_KEY)
    if settings.DELIVERY_KEY:
        return public_half(settings.DELIVERY_KEY)
    return kept_secret(settings.SIGNOFF_HOME / "delivery.pub", lambda: public_half(_private_key()))
