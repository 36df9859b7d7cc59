"""A document's scope and dates as people write them in front matter, rows and options."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import Invalid
from core.files.sheets import header_key
from core.files.spellings import read_flag


def read_terms(written: Mapping[str, Any]) -> dict[str, Any]:
    """The terms among `written`, under their own names. An empty value clears a term."""
    given = {header_key(key): value for key, value in written.items()}
    return {
        term: read("" if given[key] is None else given[key], term)
        for term, (read, aliases) in TERMS.items()
        for key in map(header_key, (*aliases, term))
        if key in given
    }


def split_names(text: str) -> list[str]:
    return [" ".join(name.split()) for name in re.split("[,，、;；]", text) if name.strip()]


def _names(value: Any, term: str) -> list[str]:
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise Invalid(
            "INVALID_SCOPE", _("%s must be a name or a list of names.") % term, field=term
        )
    return split_names(",".join(names))


def _flag(value: Any, term: str) -> bool:
    try:
        return value != "" and read_flag(str(value))
    except Invalid:
        raise Invalid("INVALID_SCOPE", _("%s must be true or false.") % term, field=term) from None


def _moment(value: Any, term: str) -> datetime | None:
    """A bare date covers its whole day, in the desk's time zone."""
    if value == "":
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if len(value) > len("2027-03-01"):
            moment = datetime.fromisoformat(value)
        else:
            day = date.fromisoformat(value) + timedelta(days=term == "ends_at")
            moment = datetime.combine(day, time.min)
        if 1900 < moment.year < 9999:
            return moment if moment.tzinfo else timezone.make_aware(moment)
    detail = _("%s must be a date such as 2027-03-01, or a time such as 2027-03-01T09:00+08:00.")
    raise Invalid("INVALID_DATES", detail % term, field=term)


TERMS: dict[str, tuple[Callable[[Any, str], Any], tuple[str, ...]]] = {
    "products": (_names, ("product", "产品")),
    "regions": (_names, ("region", "地区")),
    "teams": (_names, ("team", "团队")),
    "internal": (_flag, ("内部",)),
    "candidate": (_flag, ("draft", "草稿")),
    "starts_at": (_moment, ("starts", "start_date", "effective_from", "生效日期")),
    "ends_at": (_moment, ("ends", "end_date", "effective_to", "effective_until", "失效日期")),
}
