"""Digests kept outside the database, against which a rewritten chain shows."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from audit.models import Seal

logger = logging.getLogger(__name__)

DIGEST = re.compile(r"\b(?:(\d{1,18}):)?([0-9a-f]{64})\b")


def digest_file() -> Path:
    return settings.SIGNOFF_HOME / "seals.log"


def label(seal: Seal) -> str:
    return f"{seal.number}:{seal.digest}"


def publish(seals: Iterable[Seal]) -> None:
    for seal in seals:
        logger.info("Sealed %s", label(seal))
        with digest_file().open("a") as file:
            file.write(f"{label(seal)}\n")


def digests_in(text: str) -> list[tuple[int | None, str]]:
    """Find NUMBER:DIGEST, or a digest alone, in the digest file or a saved log."""
    return [(int(number) if number else None, digest) for number, digest in DIGEST.findall(text)]
