"""Numbers as they are compared, however they were punctuated: in Python, and alike in SQL."""

import re
import unicodedata

from django.db.models import CharField, Func, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Right, Upper

# Fewer than any whole number has, and enough to leave out every country's prefix.
PHONE_KEY_DIGITS = 8
# The indexes hold these patterns, so a change needs a migration.
_PREFIX_OR_PUNCTUATION = "^[^0-9]+(?=[0-9])|[^0-9A-Z]"
_NO_DIGIT = "[^0-9]"


def code_key(text: str) -> str:
    """SO-1001, #1001 and "order 1001" are all 1001."""
    return re.sub(_PREFIX_OR_PUNCTUATION, "", text.upper())


def stored_code_key(column: str) -> Func:
    return _without(Upper(column), _PREFIX_OR_PUNCTUATION)


def is_masked(text: str) -> bool:
    return "*" in text or "＊" in text or "•" in text


def phone_digits(text: str) -> str:
    """Without leading zeros. Blank for what is masked, too short, or typed to fill a field."""
    digits = re.sub(_NO_DIGIT, "", unicodedata.normalize("NFKC", text)).lstrip("0")
    real = len(digits) >= PHONE_KEY_DIGITS and len(set(digits[-PHONE_KEY_DIGITS:])) > 1
    return digits if real and not is_masked(text) else ""


def stored_phone_key(column: str | Combinable) -> Func:
    return Right(_without(column, _NO_DIGIT), PHONE_KEY_DIGITS)


def _without(text: str | Combinable, pattern: str) -> Func:
    replace = Value(pattern), Value(""), Value("g")
    return Func(text, *replace, function="regexp_replace", output_field=CharField())
