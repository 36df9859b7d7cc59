"""Checks on what a service is given, so that every interface refuses the same things."""

import re
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from core.errors import Invalid
from core.field_names import field_name

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean_text(value: str, *, field: str, limit: int, required: bool = True) -> str:
    text = value.replace("\r\n", "\n").strip()
    if required and not text:
        raise Invalid(
            f"{field.upper()}_REQUIRED", _("%s must not be empty.") % field_name(field), field=field
        )
    if len(text) > limit:
        detail = _("%(field)s has %(length)d characters; the limit is %(limit)d.")
        values = {"field": field_name(field), "length": len(text), "limit": limit}
        raise Invalid("TOO_LONG", detail % values, field=field)
    if UNSTORABLE.search(text):
        detail = _("%s contains a NUL byte or a broken character.") % field_name(field)
        raise Invalid("INVALID_CHARACTER", detail, field=field)
    return text


def clean_line(value: str, *, field: str, limit: int, required: bool = True) -> str:
    return clean_text(" ".join(value.split()), field=field, limit=limit, required=required)


def clean_email(value: str, *, field: str = "customer_email") -> str:
    address = clean_line(value, field=field, limit=254).lower()
    if not is_email(address):
        detail = _("%s is not a mail address.") % field_name(field)
        raise Invalid("INVALID_EMAIL", detail, field=field)
    return address


def is_email(address: str) -> bool:
    """Also allows what Django does not before the @: any script, and a space inside quotes."""
    local, at, domain = address.rpartition("@")
    stand_in = re.sub(r"[^\x00-\x7f]| (?=.*\"$)", "x", local)
    try:
        validate_email(f"{stand_in}{at}{domain}")
    except ValidationError:
        return False
    return local.isprintable()


def clean_choice(value: str, choices: Collection[str], *, field: str) -> str:
    if value not in choices:
        detail = _("%(field)s must be one of: %(choices)s.")
        values = {"field": field_name(field), "choices": ", ".join(choices)}
        raise Invalid("INVALID_CHOICE", detail % values, field=field)
    return value
