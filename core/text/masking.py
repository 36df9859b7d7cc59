"""Hide secrets and contact details; keep order numbers, amounts and error codes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.text.folding import fold

SECRET_KINDS = frozenset({"password", "code", "card", "id number"})


class Private(NamedTuple):
    start: int
    end: int
    kind: str


def mask(text: str) -> str:
    """Replace each secret or contact detail with its kind in brackets, such as [card]."""
    pieces, position = [], 0
    for start, end, kind in find_private(text):
        pieces += [text[position:start], f"[{kind}]"]
        position = end
    return "".join(pieces) + text[position:]


def find_private(text: str) -> list[Private]:
    """Secrets and contact details in reading order, without overlaps."""
    folded = fold(text)
    found = [*_passwords(folded), *_labelled(folded), *_by_shape(folded)]
    kept: list[Private] = []
    for item in sorted(found, key=lambda item: (item.start, -item.end)):
        if kept and item.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(item.end, kept[-1].end))
        else:
            kept.append(item)
    return kept


def _pattern(source: str) -> re.Pattern[str]:
    # ASCII, so that \b also falls between a digit and a Chinese character.
    return re.compile(source, re.ASCII)


_IS = (
    r"(?:\s{0,3}(?:is|was|are|'s|it's|reads|says|number|no\.?|now|[:=#,\"'(-]"
    r"|(?:that )?(?:i|you|they) (?:just )?(?:got|received|sent)(?: me)?"
    r"|就?是|为|号码?|给你|给您|发你|如下)){0,4}\s{0,3}"
)
_LABELLED = [
    (kind, _pattern(rf"(?:{label}){_IS}(?P<value>{value})(?![a-z\d]|[.,/-]\d)"))
    for kind, label, value in [
        (
            "code",
            r"\b(?:(?:verification|security|confirmation|authentication|authenticator|login|sms"
            r"|sign-?in|one[- ]time|2fa|mfa|recovery|backup|text|\d-digit) (?:pass)?code"
            r"|otp|2fa|cv[vc]2?|pin(?: code(?!.{0,4}\d{6}))?)|(?:验证|校验|安全|动态|短信|认证)码"
            r"|动态口令",
            r"\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d{3,8}",
        ),
        (
            "card",
            r"\b(?<!gift )(?:card|visa|mastercard|amex)|(?<!礼品)卡号|银行卡|信用卡|储蓄卡",
            r"\d(?:[ .-]?\d){12,18}",
        ),
        (
            "id number",
            r"\b(?:ssn|social security|passport|(?:national|my|government) id|id card|id number"
            r"|driver'?s? licen[cs]e|national insurance)|身[份分]证字?|护照|证件",
            r"[a-z]{0,2} ?\d(?:[ -]?\d){5,17}(?:\(?[a-z]\)?|\(\d\))?",
        ),
        (
            "account",
            r"\b(?:bank account|iban|routing|sort code)|银行[账帐][号户]",
            r"(?:[a-z]{2})?\d(?:[ -]?\d){5,30}",
        ),
        (
            "phone",
            r"\b(?:(?:tele|cell ?)?phone|tel|mobile|cell|whatsapp|fax|(?:my|contact) number"
            r"|(?:call|text|reach|ring) (?:me|us)(?: back)?(?: at| on)?)"
            r"|电话|手机|联系方式|致电|拨打",
            r"(?!\d{4}-\d\d-\d\d)\+?\d(?:[ ().-]{0,2}\d){6,14}",
        ),
        ("contact", r"\b(?:wechat|line) id|微信号|\bqq", r"[a-z\d][a-z\d_-]{4,24}"),
    ]
]
_CODE_FIRST = _pattern(
    r"\b(?P<value>\d{4,8}) ?(?:is (?:my|the|your) (?:verification|security|login|sms|one-time) code"
    r"|是(?:我的|您的)?验证码)"
)
_BARE_CODE = _pattern(rf"\b(?:the|my) code{_IS}(?P<value>\d{{6}})\b")
_OTHER_CODE = _pattern(r"error|fault|coupon|promo|discount|voucher|zip|post|display|screen|product")


def _labelled(folded: str) -> Iterator[Private]:
    for kind, pattern in [*_LABELLED, ("code", _CODE_FIRST)]:
        for match in pattern.finditer(folded):
            if not _follows(_REFERENCE, folded, match.start()):
                yield Private(*match.span("value"), kind)
    for match in _BARE_CODE.finditer(folded):
        if not _OTHER_CODE.search(folded, max(0, match.start() - 80), match.end() + 40):
            yield Private(*match.span("value"), "code")


_PASSWORD = _pattern(
    r"(?:\b(?:pass(?:word|wd|code|phrase)|pwd?)\b(?: (?:for|on|of|to) (?:my|the) \w{1,20})?|密码"
    r"|口令)"
    r"(?P<link>(?:\s{0,3}(?:(?:is|was|to|now|still|it's)\b|[:=]|-\s|就?是|为|改成了?|改为"
    r"|设为)){0,3})"
    r"\s{0,3}(?P<quote>[\"'])?(?P<value>(?(quote)[^\"'\n]{3,64}|[!-~]{4,128}))"
)
_ABOUT_A_PASSWORD = _pattern(
    r"(?:\w+(?:ed|ing|ly)|wrong|(?:in)?correct|(?:in)?valid|right|fine|okay|good|weak|strong|long"
    r"|short|lost|gone|forgotten|stolen|broken|reset|different|same|safe|(?:in)?secure|blank|empty"
    r"|unknown|useless|what|that|this|there|here|please|help|thanks|none|\w+n't|cannot|login"
    r"|log-?in|sign-?in|work|mine|private|secret|case-sensitive|\d{1,2}-\w+|https?:.*|\[.*)"
)
_SENTENCE_ENDS = _pattern(r"\s*(?:$|[\n.,;!?。])| and\b")


def _passwords(folded: str) -> Iterator[Private]:
    for match in _PASSWORD.finditer(folded):
        value = match["value"].split(",")[0].rstrip(".;?)")
        word = value.rstrip("!")
        if len(value) < 3 or _ABOUT_A_PASSWORD.fullmatch(word):
            continue
        end = match.start("value") + len(value)
        unusual = re.search(r"[\d@#$%^&*_+]", word)
        stated = match["link"] and (match["quote"] or _SENTENCE_ENDS.match(folded, end))
        if unusual or (stated and not match["link"].endswith("to")):
            yield Private(match.start("value"), end, "password")


_REFERENCE = _pattern(
    r"(?:\b(?:order|tracking|invoice|serial|imei|ref(?:erence)?|ticket|case|sku|model|error|rma"
    r"|transaction|parcel|waybill|coupon|gift card)|订单|单号|运单|快递|编号|序列|流水|错误|发票)"
    r"(?:\s{0,2}(?:number|no\.?|id|code|is|was|[:#]|号码?|编号|代码|是|为)){0,3}\s{0,2}$|[#$¥€£]$"
)
_EMAIL = _pattern(r"(?<![\w.+%-])[\w.+%-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,6}")
_ALONE = r"(?<![\w/=+-])(?<!\d\.)(?:{})(?![\w]|[.-]\d)"
PHONE = _pattern(
    _ALONE.format(
        r"\+\d(?:[ ().-]{0,2}\d){7,14}"
        r"|(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}"
        r"|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
        r"|(?:\(0\d{1,3}\) ?|0\d{1,4}[ -])\d{3,4}[ -]?\d{3,4}|09\d{8}|07\d{9}"
        r"|[48]00[ -]\d{4}[ -]\d{3}"
    )
)
_SHAPES = [
    (
        "id number",
        _pattern(
            _ALONE.format(
                r"[1-8]\d{5} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01]) ?\d{3}[\dx]"
                r"|\d{3}-\d\d-\d{4}|[a-z]{1,2}\d{6}\([\da]\)"
            )
        ),
    ),
    (
        "card",
        _pattern(
            _ALONE.format(
                r"3[47]\d\d[ -]?\d{6}[ -]?\d{5}"
                r"|62\d\d(?:[ -]?\d{4}){3}[ -]?\d{3}|[2-6]\d{3}(?:[ -]?\d{4}){3}"
            )
        ),
    ),
    (
        "account",
        _pattern(
            r"\b(?:gb|de|fr|es|it|nl|ie|be|ch|at)\d\d(?: ?(?:\d{4}|[a-z]{4}(?= ?\d))){3,6}"
            r"(?: ?\d{1,3})?\b"
        ),
    ),
    ("phone", PHONE),
]


def _by_shape(folded: str) -> Iterator[Private]:
    for match in _EMAIL.finditer(folded):
        yield Private(*match.span(), "email")
    for kind, pattern in _SHAPES:
        for match in pattern.finditer(folded):
            if _follows(_REFERENCE, folded, match.start()):
                continue
            if kind != "card" or _passes_luhn(match[0]):
                yield Private(*match.span(), kind)


def _follows(label: re.Pattern[str], folded: str, position: int) -> bool:
    return bool(label.search(folded, max(0, position - 30), position))


def _passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
