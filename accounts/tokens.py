"""API tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts.access import require_admin
from accounts.models import ApiToken, User
from audit.trail import record, service
from core.database.prepared import prepared_objects
from core.errors import Invalid
from core.inputs import clean_line

DEFAULT_DAYS = 90
MAX_DAYS = 3650


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@service
def create_token(*, actor: User, user: User, name: str = "", days: int = DEFAULT_DAYS) -> str:
    if actor.pk != user.pk:
        require_admin(actor)
    if user.is_system or not user.is_active:
        raise Invalid("INACTIVE_USER", _("This account cannot sign in."), field="user")
    if not 1 <= days <= MAX_DAYS:
        raise Invalid("INVALID_DAYS", _("A token lasts 1 to %d days.") % MAX_DAYS, field="days")
    secret = f"so_{secrets.token_urlsafe(32)}"
    token = user.tokens.create(
        name=clean_line(name, field="name", limit=120, required=False),
        digest=digest(secret),
        expires_at=timezone.now() + timedelta(days=days),
    )
    record("token.created", actor=actor, target=token, user_id=user.pk, days=days)
    return secret


@service
def revoke_token(*, actor: User, token: ApiToken) -> None:
    if actor.pk != token.user_id:
        require_admin(actor)
    ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())
    record("token.revoked", actor=actor, target=token, user_id=token.user_id)


@prepared_objects(User)
def _holders(token_digest: str, now: datetime) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True,
        tokens__digest=token_digest,
        tokens__revoked_at=None,
        tokens__expires_at__gt=now,
    )


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        for user in _holders(digest(key), timezone.now()):
            return user, None
        raise AuthenticationFailed(_("This token is unknown, expired or revoked."))


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
