"""Dates and durations in folded text, in forms that can be compared across languages."""

import calendar
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from checks.numbers import NUMBER, value_of
from checks.reading import pattern

Day = tuple[int | None, int, int | None]
Length = tuple[Decimal, str]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), start=1)}
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
_DAY_NUMBERS = (
    {name: number for number, name in enumerate(_ORDINALS, start=1)}
    | {f"twenty-{name}": number for number, name in enumerate(_ORDINALS[:9], start=21)}
    | {"thirtieth": 30, "thirty-first": 31}
)
_MONTH = rf"\b(?P<month>{_MONTHS.replace(' ', '|')}|sept|{'|'.join(_MONTH_NUMBERS)})\b\.?"
_DAY = rf"(?P<day>\d\d?(?=st|nd|rd|th|\b)|{'|'.join(_DAY_NUMBERS)})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_HAN = r"\d\d?|[一二三四五六七八九十]{1,3}"
_DATES = [
    pattern(source)
    for source in [
        rf"(?<![\w-]){_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?![\d-])",
        r"(?<![\w./-])(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>20\d\d|(?<=/)\d\d)\b"
        r"(?P<swap>)",
        r"(?:(?<=\bon )|(?<=\bby )|(?<=until )|(?<=before )|(?<=[于在]))(?!24/7)(?P<month>\d\d?)/"
        r"(?P<day>\d\d?)(?![\d/])(?P<swap>)",
        r"(?:(?P<year>\d{4}|[〇零一二三四五六七八九]{4}) ?年 ?)?(?<!\d)"
        rf"(?P<month>{_HAN}) ?月 ?(?P<day>{_HAN}) ?[日号]",
        rf"(?<![\w.$-]){_DAY} (?:of )?{_MONTH}(?! (?:be|have|take|not|need|arrive|apply)\b)"
        rf"(?:,? {_YEAR}\b)?",
        rf"{_MONTH} (?:the )?{_DAY}(?![.:]\d)(?:,? {_YEAR}\b)?",
        rf"{_MONTH},? {_YEAR}\b",
        rf"{_YEAR} ?年 ?(?P<month>{_HAN}) ?月",
    ]
]


def find_dates(folded: str) -> Iterator[tuple[int, int, list[Day]]]:
    """Each date's span and readings: 03/04/2027 has two."""
    taken: set[int] = set()
    for form in _DATES:
        for match in form.finditer(folded):
            parts = match.groupdict()
            year, month, day = (_part(parts.get(name)) for name in ("year", "month", "day"))
            year = year + 2000 if year and year < 100 else year
            orders = [(month, day), (day, month)] if "swap" in parts else [(month, day)]
            days = [(year, m, d) for m, d in orders if m and m <= 12 and (d or 0) <= 31]
            if days and taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                yield *match.span(), days


def _part(text: str | None) -> int | None:
    if text is None:
        return None
    return _DAY_NUMBERS.get(text) or _MONTH_NUMBERS.get(text[:3]) or int(value_of(text))


# Each unit's names, and its size in a unit that it converts to exactly.
_UNITS = [
    (r"(?:business|working|work|bank(?:ing)?|week)[ -]?days?|工作[日天]|营业日", 1, "working days"),
    (r"minutes?|mins?|分钟", 1, "minutes"),
    (r"(?:business |working )?(?:hours?|hrs?)|h|小时|钟头", 60, "minutes"),
    (
        r"(?:calendar[ -])?days?|nights?|天(?!猫)|自然日|日历[日天]|日(?![元圆本期常])",
        1440,
        "minutes",
    ),
    (r"weeks?|周(?![一二三四五六日末年边到])|星期|礼拜", 10_080, "minutes"),
    (r"fortnights?", 20_160, "minutes"),
    (r"months?|(?<=[个半])月", 1, "months"),
    (r"years?|yrs?|年", 12, "months"),
]
_UNIT = "|".join(f"(?P<unit{index}>{names})" for index, (names, _, _) in enumerate(_UNITS))
# "That day", "next week", "a few days ago" and "on Wednesday".
_NO_LENGTH = r"(?<=[的每同上下])一|(?:(?<=[这那哪])|(?<=前)(?<!提前)|(?<=周)|(?<=星期))\D"
_DURATION = pattern(
    rf"(?<![a-z#第])(?!{_NO_LENGTH}|(?:19|20)\d\d ?年|one day(?:,| you| we))"
    rf"(?:(?:(?P<low>{NUMBER}) ?(?:(?<![a-z])[-~—]{{1,2}}|to|or|(?<=\d )and|到|至|或) ?)?"
    rf"(?P<high>{NUMBER})(?: ?\(\d{{1,3}}\)|\))?"
    r"|(?P<half>half an?|半)|(?:(?<=in )|(?<=for )|(?<=to )|(?<=about )|(?<=take )|(?<=takes )"
    r"|(?<=after )|(?<=have ))an?(?= (?!min)))"
    r"(?P<and_a_half> and a half|个半)?[ -]?(?:(?:full|more|extra|additional|whole) )?个? ?"
    rf"(?:{_UNIT})(?![a-z])(?P<then_half>半)?"
)


def find_durations(folded: str) -> Iterator[tuple[int, int, Length]]:
    """Each duration's span and length. A range gives both of its ends."""
    for match in _DURATION.finditer(folded):
        _, size, unit = next(unit for index, unit in enumerate(_UNITS) if match[f"unit{index}"])
        counts = [value_of(number) for number in (match["low"], match["high"]) if number]
        extra = Decimal("0.5") if match["and_a_half"] or match["then_half"] else 0
        for count in counts or [Decimal("0.5" if match["half"] else 1)]:
            yield *match.span(), ((count + extra) * size, unit)


MINUTES_A_DAY = 1440
_MAX_PERIOD_DAYS = 36_500
_DAYS_AWAY = {
    "day before yesterday|前天": -2,
    "yesterday|last night|昨[天日晚]": -1,
    "day after tomorrow|后天": 2,
    "tomorrow|明[天日早]": 1,
    "today|tonight|this (?:morning|afternoon|evening)|今[天日早晚]": 0,
}
_NAMED_DAYS = [(pattern(names), days) for names, days in _DAYS_AWAY.items()]
_WEEKDAYS = ["mon一", "tues二", "wednes三", "thurs四", "fri五", "satur六", "sun日"]
_WEEKDAY = pattern(
    "|".join(rf"(\b{name[:-1]}day|(?:周|星期|礼拜){name[-1]})" for name in _WEEKDAYS)
)
AGO = pattern(r" ago\b|[之以]?前")
_VAGUELY = pattern(r"(?:than|over|almost|nearly|under|least) $")


def days_away(folded: str) -> int | None:
    """-1 for a text that says "yesterday", 1 for "tomorrow"."""
    return next((days for names, days in _NAMED_DAYS if names.search(folded)), None)


def weekday_in(folded: str) -> int | None:
    match = _WEEKDAY.search(folded)
    return match.lastindex - 1 if match and match.lastindex else None


def is_on_day(folded: str, days: Sequence[date], today: date) -> bool | None:
    """Whether the day that a text names is one of these. None if it names no day."""
    for _, _, readings in find_dates(folded):
        return any(is_day(reading, day) for reading in readings for day in days)
    if (away := days_away(folded)) is not None:
        return today + timedelta(away) in days
    for start, end, length in find_durations(folded):
        if AGO.match(folded, end) and not _VAGUELY.search(folded, 0, start):
            return any(is_about(length, folded[start:end], day, today) for day in days)
    weekday = weekday_in(folded)
    return None if weekday is None else weekday in {day.weekday() for day in days}


def is_day(reading: Day, day: date) -> bool:
    return all(
        said in (None, real)
        for said, real in zip(reading, (day.year, day.month, day.day), strict=True)
    )


def is_about(length: Length, written: str, start: date, end: date) -> bool:
    """Whether the time between two days is that long, to the unit in which it was written."""
    slack = next((days for unit, days in _SLACK_DAYS if unit.search(written)), 1)
    return abs((day_after(start, length) - end).days) <= slack


_SLACK_DAYS = [
    (pattern("y(?:ea)?r|年"), 183),
    (pattern("month|月"), 31),
    (pattern("week|周|星期"), 6),
]


def day_after(start: date, length: Length) -> date:
    """The last day of a period. Working days are Monday to Friday."""
    count, unit = length
    if unit == "months":
        months = start.year * 12 + start.month - 1 + min(int(count), _MAX_PERIOD_DAYS // 31)
        year, month = min(months // 12, date.max.year), months % 12 + 1
        return date(year, month, min(start.day, calendar.monthrange(year, month)[1]))
    if unit == "working days":
        weekday = min(start.weekday(), 4)
        days = int(count) + (weekday + int(count)) // 5 * 2 - (start.weekday() - weekday)
    else:
        days = int(count // MINUTES_A_DAY)
    return start + timedelta(min(days, _MAX_PERIOD_DAYS, (date.max - start).days))
