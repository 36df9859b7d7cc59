"""A number as a spreadsheet's format shows it. Babel does the rounding and grouping."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

from babel.numbers import format_decimal

_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*)(?:;|$)')
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]'
    r"|(?P<unknown>\[[<>=][^\]]*\]|[Ee][+-]|/)|\[[^\]]*\]|[_*]."
    r"|(?P<digits>(?i:general)|[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+|@)|(?P<plain>.)"
)


def shown_number(number: float, number_format: str) -> str | None:
    """None for a format with conditions, fractions, exponents or digits in several places."""
    sections = _SECTION.findall(number_format)[:-1] or ["General"]
    index = 1 if number < 0 else 2 if number == 0 else 0
    section = sections[index if index < len(sections) else 0]
    tokens = [(found.lastgroup, found) for found in _TOKEN.finditer(section) if found.lastgroup]
    kinds = [kind for kind, _found in tokens]
    if "unknown" in kinds or kinds.count("digits") > 1 or re.search(r"\[[<>=]", number_format):
        return None
    amount = abs(Decimal(f"{number:.15g}"))
    amount *= 100 ** sum(kind == "plain" and found[0] == "%" for kind, found in tokens)
    text = "".join(
        _digits(amount, found[0]) if kind == "digits" else found[kind] for kind, found in tokens
    ).strip()
    # A negative that only its colour marks still needs a sign in plain text.
    return f"-{text}" if number < 0 and text and not re.search(r"[-(−]", text) else text


def _digits(amount: Decimal, pattern: str) -> str:
    if pattern.lower() in ("general", "@"):
        return format(amount.normalize(), "f")
    thousands = len(pattern) - len(pattern.rstrip(","))
    if not amount and "0" not in pattern and "?" in pattern:
        return ""
    pattern = pattern.rstrip(",.").replace("?", "#")
    with localcontext(rounding=ROUND_HALF_UP, prec=400):
        return format_decimal(amount / 1000**thousands, re.sub(r"^\.", "0.", pattern), "en")
