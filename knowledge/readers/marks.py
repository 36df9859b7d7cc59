"""Clause numbers, raised characters and tables as plain text, the same from every kind of file."""

import re

TICKED, UNTICKED = "☒", "☐"
_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl",
    10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i",
}  # fmt: skip
_UNIT = re.compile(r"(?<![a-z])([kcmd]?m|ft|in)$|米$")


def numeral(number: int, style: str) -> str | None:
    """`style` is the number one as that style writes it. None if it cannot write `number`."""
    if style in ("1", "01"):
        return str(number).zfill(len(style))
    if not 0 < number < 1000:
        return None
    if style in ("a", "A"):
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    if style in ("i", "I"):
        letters = ""
        for value, letter in _ROMAN.items():
            times, number = divmod(number, value)
            letters += letter * times
        return letters.upper() if style == "I" else letters
    if style == "一":
        return _chinese(number)
    symbols = {"①": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "甲": "甲乙丙丁戊己庚辛壬癸"}.get(style, "")
    return symbols[number - 1 : number] or None


def raised(text: str, before: str, after: str = "") -> str:
    """Raised text, kept from joining a figure. "30¹" would be folded to 301 by the checks."""
    mark = text.strip()
    if mark in ("2", "3") and _UNIT.search(before):
        return text.translate(str.maketrans("23", "²³"))
    if not re.match(r"\d", mark):
        return text
    if after.startswith(("/", "⁄")):  # A fraction's numerator.
        return f" {text}"
    space = " " * bool(before[-1:].strip())
    return f"{space}[{mark}]{text[len(text.rstrip()) :]}"


def doubts(text: str, before: str) -> list[tuple[str, str]]:
    """A raised figure after a figure may be a note mark, a power or a price's cents."""
    if before[-1:].isdigit() and text[:1].isdigit():
        return [("raised_figure", f"{before.split()[-1]} [{text.strip()}]")]
    return []


def markdown_table(rows: list[list[str]]) -> str:
    lines = [[" ".join(cell.replace("|", r"\|").split()) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _chinese(number: int) -> str:
    hundreds, tens, ones = ("零一二三四五六七八九"[int(digit)] for digit in f"{number:03}")
    words = f"{hundreds}百{tens}十{ones}".replace("零百", "").replace("零十", "零").strip("零")
    return words.removeprefix("一") if 10 <= number < 20 else words
