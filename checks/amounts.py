"""Sums of money in text, with the currencies that their sign or word could mean."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from checks.numbers import NUMBER, value_of
from checks.reading import pattern
from core.text.folding import HAN

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN"
_CODES = f"{_DOLLARS} EUR GBP CNY JPY INR KRW CHF MYR THB PHP SEK NOK DKK PLN BRL AED ZAR KWD VND"
CURRENCIES = _CODES.split()
_NAMES = {
    "$ dollar dollars bucks cents": _DOLLARS,
    "us$ 美元 美金": "USD",
    "nt$ ntd 新台币 台币": "TWD",
    "hk$ 港币 港元": "HKD",
    "€ euro euros 欧元": "EUR",
    "£ pound pounds quid 英镑": "GBP",
    "¥": "CNY JPY",
    "cn¥ rmb yuan 人民币": "CNY",
    "元 块 块钱 圆 蚊": "CNY TWD HKD",
    "yen 日元 日圆 円": "JPY",
    "₹ rs rs. rupee rupees": "INR",
    "₩": "KRW",
} | {code.lower(): code for code in CURRENCIES}
_MEANINGS = {
    name: frozenset(codes.split()) for names, codes in _NAMES.items() for name in names.split()
}
_ANY = "|".join(sorted(_MEANINGS, key=len, reverse=True)).replace("$", r"\$").replace(".", r"\.")
_AMOUNT = pattern(
    rf"(?:(?<![a-z])|(?=[$€£¥₹]))(?![元块圆蚊]|dollar|pound|euro|cents|bucks)(?P<sign>{_ANY}) ?"
    rf"(?P<signed>{NUMBER}|(?<=\.)\d{{1,9}})"
    rf"(?: ?(?P<code>{_CODES.lower().replace(' ', '|')}|美元|元)(?![a-z]))?"
    rf"|(?<![a-z#])(?!一块(?!钱)|一元化)(?P<number>{NUMBER})[ -]?(?:us )?(?P<name>{_ANY})(?![a-z]"
    r"|(?<=[$€£¥₹]) ?\d|(?<=块)[电屏板布玻])"
    rf"(?: and (?P<cents>{NUMBER}) cents|(?P<jiao>[一二两三四五六七八九\d])(?:[角毛]"
    rf"(?:(?P<fen>[一二三四五六七八九\d])分?)?|(?<=块.)(?![\w{HAN}])))?"
)


class Amount(NamedTuple):
    start: int
    end: int
    value: Decimal
    currencies: frozenset[str]


def find_amounts(folded: str) -> Iterator[Amount]:
    for match in _AMOUNT.finditer(folded):
        value = value_of(match["signed"] or match["number"])
        if match["name"] == "cents":
            value /= 100
        for part, fraction in (("cents", 100), ("jiao", 10), ("fen", 100)):
            value += value_of(match[part] or "0") / fraction
        code = match["code"] if match["code"] != "元" else None
        yield Amount(*match.span(), value, _MEANINGS[code or match["sign"] or match["name"]])
