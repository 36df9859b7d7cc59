"""Dates and durations in folded text, in forms that can be compared across languages."""

from collections.abc import Iterator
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
    (r"(?:calendar[ -])?days?|天(?!猫)|自然日|日历[日天]|日(?![元圆本期常])", 1440, "minutes"),
    (r"weeks?|周(?![一二三四五六日末年边到])|星期|礼拜", 10_080, "minutes"),
    (r"fortnights?", 20_160, "minutes"),
    (r"months?|(?<=[个半])月", 1, "months"),
    (r"years?|yrs?|年", 12, "months"),
]
_UNIT = "|".join(f"(?P<unit{index}>{names})" for index, (names, _, _) in enumerate(_UNITS))
_DURATION = pattern(
    rf"(?<![a-z#第每这那哪同前上下周期])(?!(?:19|20)\d\d ?年|(?<=的)一天|one day(?:,| you| we))"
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
