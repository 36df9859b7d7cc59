"""Every amount, duration, date, percentage, measure, link and phone number needs a source."""

from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from checks.amounts import CURRENCIES, find_amounts
from checks.findings import Finding
from checks.numbers import DIGITS, NUMBER, value_of
from checks.reading import Reading, pattern
from checks.times import find_dates, find_durations
from core.text.masking import find_private

MEASURE = "measure in "


class Figure(NamedTuple):
    """A figure is supported when a source has one of its `readings`.

    As a source it also supports what it `implies`: 5 March 2027 implies 5 March.
    """

    kind: str
    start: int
    end: int
    readings: Sequence[Hashable]
    implies: Sequence[Hashable] = ()


def unsupported_figures(
    text: str, *, trusted: Sequence[str], customer: Sequence[str]
) -> list[Finding]:
    """Figures that no trusted text holds. Those that the customer stated don't block."""
    reading = Reading(text)
    figures = figures_in(reading)
    known = _known(trusted) if figures else set()
    kinds = {kind for kind, _ in known}
    missing = [
        figure
        for figure in figures
        # A measure in a unit that no source uses may be a conversion.
        if not _is_among(figure, known) and (figure.kind in kinds or MEASURE not in figure.kind)
    ]
    asserted = _known(customer) if missing else set()
    findings: dict[tuple[int, int], Finding] = {}
    # Both ends of a range share a span, and the graver finding stands.
    for figure in sorted(missing, key=lambda figure: not _is_among(figure, asserted)):
        blocking = not _is_among(figure, asserted)
        code = "UNSUPPORTED_FIGURE" if blocking else "CUSTOMER_FIGURE"
        findings[figure.start, figure.end] = reading.finding(
            code, figure.start, figure.end, blocking=blocking, kind=figure.kind
        )
    return [findings[span] for span in sorted(findings)]


def _is_among(figure: Figure, known: set[tuple[str, Hashable]]) -> bool:
    return any((figure.kind, value) in known for value in figure.readings)


_PRICE = pattern(rf"(?<![\w.,-])(?=[\d,]{{1,16}}\.\d\d\b){DIGITS}(?! ?%)")
_LONG_NUMBER = pattern(r"\d(?:[ ().-]{0,2}\d){4,14}")


def _known(sources: Sequence[str]) -> set[tuple[str, Hashable]]:
    known: set[tuple[str, Hashable]] = set()
    for source in sources:
        reading = Reading(source)
        figures = figures_in(reading)
        for figure in figures:
            known.update((figure.kind, value) for value in (*figure.readings, *figure.implies))
        # A table may give prices and phone numbers with nothing to say what they are.
        rest = _without(reading.text, figures)
        for price in _PRICE.findall(rest):
            known.update(("amount", (value_of(price), currency)) for currency in CURRENCIES)
        known.update(("phone", _dialled(number)) for number in _LONG_NUMBER.findall(rest))
    return known


def figures_in(reading: Reading) -> list[Figure]:
    figures = list(_links(reading))
    text = _without(reading.text, figures)
    for finder in (_dates, _amounts, _percentages, _durations, _measures, _phones):
        found = list(finder(text))
        figures += found
        text = _without(text, found)
    return figures


def _without(text: str, figures: list[Figure]) -> str:
    chars = list(text)
    for figure in figures:
        chars[figure.start : figure.end] = "\n" * (figure.end - figure.start)
    return "".join(chars)


_ENDINGS = (
    "com|net|org|edu|gov|info|biz|io|co|cn|tw|hk|uk|de|fr|jp|ru|au|ca|eu|sg|ly|cc|tk|xyz|top|app"
    "|dev|shop|store|site|online|link|click|vip|ai|test|example"
)
_PATH = r"[!#-&*-;=?-Z_a-z~]{0,2000}"
_LINK = pattern(
    rf"(?:https?|ftp)://{_PATH}|(?<![\w.@+-])(?:[\w.+-]{{1,64}}@"
    r"(?:[a-z\d-]{1,63}\.){1,6}[a-z]{2,24}"
    rf"|www\.{_PATH}|(?:[a-z\d-]{{1,63}}\.){{1,6}}(?:[a-z]{{2,24}}/{_PATH}|(?:{_ENDINGS})\b"
    rf"(?:\?{_PATH})?))"
)
_SCHEME = pattern(r"(?i)^(?:\w+://)?(?:www\.)?")


def _links(reading: Reading) -> Iterator[Figure]:
    for match in _LINK.finditer(reading.text):
        end = match.start() + len(match[0].rstrip(".,;:!?/"))
        # As written, so that a look-alike letter or a path's case makes a different link.
        written = reading.original[slice(*reading.locate(match.start(), end))]
        host, _, path = _SCHEME.sub("", written).partition("/")
        yield Figure("link", match.start(), end, [(host.lower(), path)], [(host.lower(), "")])


def _dates(text: str) -> Iterator[Figure]:
    for start, end, days in find_dates(text):
        vaguer = [part for y, m, d in days for part in ((None, m, d), (y, m, None))]
        yield Figure("date", start, end, days, vaguer)


def _amounts(text: str) -> Iterator[Figure]:
    for start, end, value, currencies in find_amounts(text):
        yield Figure("amount", start, end, [(value, currency) for currency in currencies])


def _durations(text: str) -> Iterator[Figure]:
    for start, end, length in find_durations(text):
        yield Figure("duration", start, end, [length])


# Each unit's names, and its size in the first unit of its kind.
_MEASURES = [
    (r"g|grams?|克", 1, "g"),
    (r"kgs?|kilo(?:gram)?s?|公斤|千克", 1000, "g"),
    (r"斤", 500, "g"),
    (r"lbs?", 1, "lb"),
    (r"mm|毫米", 1, "mm"),
    (r"cm|厘米|公分", 10, "mm"),
    (r"m|met(?:re|er)s?|米", 1000, "mm"),
    (r"km|kilomet(?:re|er)s?|公里", 1_000_000, "mm"),
    (r"inch(?:es)?|英?寸", 1, "in"),
    (r"miles?", 1, "mi"),
    (r"ml|毫升", 1, "ml"),
    (r"l|lit(?:re|er)s?|升", 1000, "ml"),
    (r"w|watts?|瓦", 1, "w"),
    (r"v|volts?|伏", 1, "v"),
    (r"mah|毫安时?", 1, "mah"),
    (r"° ?[cf]?|℃|degrees?|度", 1, "°"),
    (r"gb", 1, "gb"),
    (r"tb", 1000, "gb"),
    (r"points?|积分", 1, "points"),
]
_MEASURE = pattern(
    rf"(?<![a-z#])(?:(?P<low>{NUMBER}) ?(?:-|~|to|x|×|到|至) ?)?(?P<high>{NUMBER})[ -]?"
    rf"(?:{'|'.join(f'(?P<unit{n}>{each[0]})' for n, each in enumerate(_MEASURES))})(?![a-z'])"
)


def _measures(text: str) -> Iterator[Figure]:
    """Its kind is its unit, so that a weight is compared with weights only."""
    for match in _MEASURE.finditer(text):
        _, size, unit = next(each for n, each in enumerate(_MEASURES) if match[f"unit{n}"])
        for number in filter(None, (match["low"], match["high"])):
            yield Figure(f"{MEASURE}{unit}", *match.span(), [value_of(number) * size])


_PERCENTAGE = pattern(
    rf"(?:(?P<low>{NUMBER}) ?(?:(?<![a-z])-|~|to|到|至) ?)?(?P<number>{NUMBER}) ?(?:%|per ?cent\b)"
    rf"|百分之(?P<chinese>{NUMBER})|(?P<paying>{NUMBER}) ?折(?![叠扣])"
)


def _percentages(text: str) -> Iterator[Figure]:
    for match in _PERCENTAGE.finditer(text):
        for name, number in match.groupdict().items():
            if number:
                value: Decimal = value_of(number)
                if name == "paying":  # 八折 and 85折 are 20% and 15% off.
                    value = 100 - (value * 10 if value < 10 else value)
                yield Figure("percentage", *match.span(), [value])


_HOTLINE = pattern(
    r"(?:\b(?:call|dial|hotline)|拨打?|致电|热线|专线|电话)(?: us)?(?: at| on| is|是"
    r"|为)?[ :]{0,2}(\d{5,12})\b(?!-)"
)


def _phones(text: str) -> Iterator[Figure]:
    spans = {(start, end) for start, end, kind in find_private(text) if kind == "phone"}
    starts = {start for start, _ in spans}
    spans.update(m.span(1) for m in _HOTLINE.finditer(text) if m.start(1) not in starts)
    for start, end in spans:
        yield Figure("phone", start, end, [_dialled(text[start:end])])


def _dialled(number: str) -> str:
    """The last nine digits, which a country code or trunk prefix leaves alone."""
    return "".join(filter(str.isdigit, number))[-9:]
