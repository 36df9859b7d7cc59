"""A postal address in a proposal: its fields, its one-line form, and whether a customer gave it."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext as _

from core.errors import Invalid
from core.inputs import clean_line
from core.text.folding import fold
from shop.models.orders import ADDRESS_FIELDS

MAX_FIELD_CHARS = 200
# Someone who moves a parcel down the road seldom repeats these.
_KEPT_FIELDS = ("name", "phone", "country", "province", "city")
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")


def read_address(given: object) -> dict[str, str]:
    """The filled fields, in their usual order. A text has none."""
    if not isinstance(given, Mapping):
        return {}
    if unknown := sorted(map(str, given.keys() - set(ADDRESS_FIELDS))):
        detail = _("An address has no field “%(name)s”. Its fields are: %(fields)s.")
        values = {"name": unknown[0][:40], "fields": ", ".join(ADDRESS_FIELDS)}
        raise Invalid("INVALID_PROPOSAL", detail % values, field="address")
    parts = {name: str(given.get(name) or "") for name in ADDRESS_FIELDS}
    return {
        name: clean_line(part, field="address", limit=MAX_FIELD_CHARS)
        for name, part in parts.items()
        if part.strip()
    }


def one_line(address: Mapping[str, str]) -> str:
    return ", ".join(address[name] for name in ADDRESS_FIELDS if address.get(name))


def was_given(
    address: str | Mapping[str, str], text: str, present: Mapping[str, str] | None = None
) -> bool:
    """Whether the text has the address, whatever its line breaks, commas and capitals.

    Fields may come in any order, and a few may be kept from the order's `present` address.
    """
    written = _words(text)
    if isinstance(address, str):
        return _words(address) in written
    kept = {name: _words((present or {}).get(name, "")) for name in _KEPT_FIELDS}
    return all(
        _words(part) in written or _words(part) == kept.get(name) for name, part in address.items()
    )


def _words(text: str) -> str:
    """With a space at each end, so that "12 Elm St" is not found in "112 Elm St"."""
    return f" {' '.join(_WORD.findall(fold(text)))} "
