"""Amounts and dates as people save them. One that could mean two things is never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

from django.utils.translation import gettext as _

from core.errors import Invalid

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy")
MAX_CHARS = 60

_YES = {"true", "yes", "y", "1", "active", "enabled", "是", "有效", "启用"}
_NO = {"false", "no", "n", "0", "inactive", "disabled", "expired", "否", "无效", "停用"}
_AMOUNT = re.compile(r"([^\d.,(+−–-]*?) ?([\d.,][\d.,' ’]*?) ?([^\d.,)−–-]*)")
_NUMBERS = {
    name: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:{group}\d\d)*(?:{group}\d{{3}})+)(?:\{mark}(\d+))?")
    for name, mark, group in (("point", ".", "[,' ’]"), ("comma", ",", "[.' ’]"))
}
_TIME = re.compile(r"(?:T|,? )\d\d?:\d\d.*")
_ISO_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)")
_PLAIN_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def read_amount(text: str, decimal: str = "") -> tuple[Decimal, str]:
    """The number, and the currency sign or other unit written beside it."""
    readings, unit = _amounts(text)
    if decimal:
        readings = {name: value for name, value in readings.items() if name == decimal}
    if not readings:
        raise Invalid(
            "INVALID_AMOUNT", _("“%s” is not an amount such as 49.00.") % text[:MAX_CHARS]
        )
    if len(set(readings.values())) > 1:
        detail = _(
            "“%(text)s” could be %(point)s or %(comma)s. "
            "Set the option decimal to point or comma, or write two decimals."
        )
        raise Invalid("AMBIGUOUS_AMOUNT", detail % {"text": text, **readings})
    return next(iter(readings.values())), unit


def is_amount(text: str) -> bool:
    return bool(_amounts(text)[0])


def decimal_mark_of(texts: Iterable[str]) -> str:
    """The decimal mark, where the clear amounts of a file agree on one."""
    return _settled(_amounts(text)[0] for text in texts)


def read_date(text: str, order: str = "") -> date:
    """The day as written; a time of day after it is ignored."""
    readings = _dates(text)
    if order and "" not in readings:
        readings = {name: value for name, value in readings.items() if name == order}
    if not readings:
        raise Invalid(
            "INVALID_DATE", _("“%s” is not a date such as 2027-03-01.") % text[:MAX_CHARS]
        )
    if len(set(readings.values())) > 1:
        detail = _(
            "“%(text)s” could be %(dmy)s or %(mdy)s. "
            "Set the option dates to dmy or mdy, or write the year first."
        )
        raise Invalid("AMBIGUOUS_DATE", detail % {"text": text, **readings})
    if not order and "" not in readings and _has_short_year(text):
        detail = _("“%s” has a two-digit year. Write four, or set the option dates to dmy or mdy.")
        raise Invalid("AMBIGUOUS_DATE", detail % text)
    return next(iter(readings.values()))


def date_order_of(texts: Iterable[str]) -> str:
    """The order of day and month, where the clear dates of a file agree on one."""
    # In 26/03/01 the year may come first, so such a date settles nothing.
    return _settled(_days(day) for day in set(map(_day_part, texts)) if not _has_short_year(day))


def read_flag(text: str) -> bool:
    word = _plain(text).lower()
    if word not in _YES | _NO:
        raise Invalid("INVALID_CHOICE", _("“%s” is neither yes nor no.") % text[:MAX_CHARS])
    return word in _YES


def _settled(readings: Iterable[Iterable[str]]) -> str:
    only = {names[0] for names in map(list, readings) if len(names) == 1} - {""}
    return only.pop() if len(only) == 1 else ""


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()) if len(text) <= MAX_CHARS else ""


@lru_cache(maxsize=4096)
def _amounts(text: str) -> tuple[dict[str, Decimal], str]:
    parts = _AMOUNT.fullmatch(_plain(text))
    if parts is None:
        return {}, ""
    readings = {}
    for name, pattern in _NUMBERS.items():
        if number := pattern.fullmatch(parts[2].strip()):
            whole = re.sub(r"\D", "", number[1])
            readings[name] = Decimal(f"{whole}.{number[2] or ''}")
    return readings, (parts[1] + parts[3]).strip(" '’")


def _day_part(text: str) -> str:
    return iso[1] if (iso := _ISO_MOMENT.match(text)) else _TIME.sub("", _plain(text))


def _has_short_year(text: str) -> bool:
    parts = _YEAR_LAST.fullmatch(_day_part(text))
    return parts is not None and len(parts[4]) == 2


def _dates(text: str) -> dict[str, date]:
    """Each possible reading by its order, or under "" if the spelling leaves no doubt."""
    return _days(_day_part(text))


@lru_cache(maxsize=4096)
def _days(day: str) -> dict[str, date]:
    with suppress(ValueError):
        return {"": date.fromisoformat(day)}
    if parts := _YEAR_LAST.fullmatch(day):
        day, year = f"{parts[1]} {parts[3]} {parts[4]}", "%Y" if len(parts[4]) == 4 else "%y"
        formats = [("dmy", f"%d %m {year}"), ("mdy", f"%m %d {year}")]
    else:
        day = " ".join(re.split(r"[ /.,年月日-]+", day)).strip()
        formats = [("", format) for format in _PLAIN_DATES]
    readings = {}
    for name, format in formats:
        with suppress(ValueError):
            readings[name] = datetime.strptime(day, format).date()  # noqa: DTZ007
    return readings
