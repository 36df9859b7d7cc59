"""Is a quotation really in its passage?"""

import re

from checks.reading import Reading

# White space and quote marks don't count, except a space that keeps two numbers apart.
_COUNTED = re.compile(r"[^\s\"']|(?<=\d)\s(?=\d)")
_SAME = str.maketrans("。、—【】", ".,-[]")
_CUTS_A_NUMBER = re.compile(
    r"\d\|[.,]?\d|\d[.,]\|\d|[一二两三四五六七八九十百千]\|[一二三四五六七八九十百千]"
)
_CUTS_A_WORD = re.compile(r"[a-z]\|(?:[a-z]|'t)")


def locate_quote(quote: str, passage: str) -> tuple[int, int] | None:
    """The quote's span in the passage, allowing for white space, width, case and quote marks.

    A match that cuts a word or number doesn't count: "4 days" is not in "14 days".
    """
    wanted = "".join(_COUNTED.findall(Reading(quote).text)).translate(_SAME).strip(".…")
    if not any(char.isalnum() for char in wanted):
        return None
    reading = Reading(passage)
    places = [match.start() for match in _COUNTED.finditer(reading.text)]
    letters = "".join(reading.text[place] for place in places).translate(_SAME)
    at = letters.find(wanted)
    while at >= 0:
        start, end = places[at], places[at + len(wanted) - 1] + 1
        if not _cuts(reading.text, start) and not _cuts(reading.text, end):
            closed = quote.rstrip('"”」 \n').endswith((".", "。"))
            if closed and reading.text[end : end + 1] in (".", "。"):
                end += 1
            return reading.locate(start, end)
        at = letters.find(wanted, at + max(1, len(wanted) // 2))
    return None


def _cuts(text: str, position: int) -> bool:
    around = f"{text[max(0, position - 2) : position]}|{text[position : position + 2]}"
    return bool(_CUTS_A_NUMBER.search(around) or _CUTS_A_WORD.search(around))
