"""Numbers as people write them: 1,200.50, twenty-one, 一百二十, 两千五."""

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: value * 10 for value, word in enumerate(_TENS.split(), start=2)
}
_CHINESE = {
    char: value
    for value, chars in enumerate(
        ["零〇", "一壹", "二两贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
    )
    for char in chars
}
_SCALES = {
    "十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10_000,
    "hundred": 100, "thousand": 1000, "million": 1_000_000,
}  # fmt: skip

_WORD = "|".join(sorted(_ENGLISH, key=len, reverse=True))
_SCALE = "hundred|thousand|million"
_HAN = "".join(_CHINESE) + "十拾百佰千仟万"
DIGITS = (
    r"(?:\d{1,3}(?:,\d{2,3}){0,4},\d{3}(?:\.\d{1,4})?"  # 1,200.50 and 1,20,000
    r"|\d{1,3}(?:\.\d{3}){1,3},\d\d"  # 1.200,50
    r"|\d{1,15}(?:\.\d{1,4}|,\d\d)?)(?!\d)"
)
NUMBER = (
    rf"(?:(?<![\d.]){DIGITS}(?:[万千]| (?:{_SCALE})\b)?"
    rf"|\b(?:{_WORD}|a(?= (?:{_SCALE})))\b(?:(?:[ -]|(?<=[d]) and )(?:{_WORD}|{_SCALE})\b){{0,8}}"
    rf"|(?<![{_HAN}])[{_HAN}]{{1,12}}(?:点[{_HAN}]{{1,2}})?)"
)


def value_of(number: str) -> Decimal:
    """The value of folded text that matches NUMBER."""
    if digits := re.match(DIGITS, number, re.ASCII):
        plain = digits[0]
        if re.search(r",\d\d$", plain):
            plain = plain.replace(".", "").replace(",", ".")
        return Decimal(plain.replace(",", "")) * _SCALES.get(number[digits.end() :].strip(), 1)
    if number.isascii():
        return Decimal(_english(re.split("[ -]", number)))
    whole, _, fraction = number.partition("点")
    decimals = "".join(str(_CHINESE.get(char, 0)) for char in fraction)
    return Decimal(f"{_chinese(whole)}.{decimals}")


def _english(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _ENGLISH.get(word, 0)
    return total + group


def _chinese(chars: str) -> int:
    total = digits = 0
    for char in chars:
        if char in _CHINESE:
            digits = digits * 10 + _CHINESE[char]
        elif char == "万":
            total, digits = (total + digits or 1) * 10_000, 0
        else:
            total, digits = total + (digits or 1) * _SCALES[char], 0
    if len(chars) > 2 and chars[-2] in _SCALES:  # 两千五 is 2,500.
        digits *= _SCALES[chars[-2]] // 10
    return total + digits
