"""What code itself understands in an agent's words. It never reads a customer's or a model's."""

import re
from collections.abc import Mapping
from decimal import Decimal

from core.text.folding import fold

MAX_PHRASE_CHARS = 25

SEND = frozenset(
    {"confirm send", "confirm and send", "approve and send", "confirm submit"}
    | {"确认发送", "确认并发送", "确定发送", "确认提交", "确认送出", "确认传送"}
)
DISCARD = frozenset(
    {"discard", "discard changes", "never mind", "cancel changes", "算了", "取消修改", "放弃修改"}
)
_CLOSING = re.compile(
    r"(?:^|[,.;!。、\n] ?)(?:(?:no|ok|okay|and) )?"
    r"(?:that'?s (?:all|it)|that is all|nothing else|(?:show (?:me )?(?:the )?)?preview"
    r"|就这些了?|没有?别的了|没有了|改完了|(?:生成|看看)?预览(?:一下)?)$"
)
_AGREEING = (
    r"ok(?:ay)?|yes|yep|yeah|sure|fine|good|great|perfect|lgtm|approved?|confirm(?:ed)?|submit"
    r"|send|ship|go(?: ahead)?|do it|好|行|可以|没问题|是的|对|确认|确定|同意|发送?|提交|就这样"
)
_HARMLESS = (
    r"looks|sounds|all|it|that|this|is|'s|now|please|thanks|to me|and|out|[的了吧啊嗯请]|出去"
)
_WORD = re.compile(rf"(?P<agrees>{_AGREEING})(?![a-z])|(?:{_HARMLESS})(?![a-z])|[ ,.!。、]")
_LABELS = re.compile(
    r"\b(?:refund|reship|compensate|coupon|address|change|order|on|for|of|and)\b"
    r"|退款|补发|补偿|优惠券|修改|地址|订单号?|金额|美元|人民币|元|[$¥€£#:、]|,(?!\d{3}\b)",
    re.ASCII,
)


def normalised(text: str) -> str:
    """A question mark stays, so "confirm send?" is no command."""
    spaced = " ".join(fold(text).split())
    return re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", spaced).rstrip(".!。 ")


def is_one_of(phrases: frozenset[str], text: str) -> bool:
    plain = normalised(text)
    return len(plain) <= MAX_PHRASE_CHARS and plain in phrases


def split_closing(text: str) -> tuple[str, bool]:
    """ "Shorter, that's all" is a change, and the end of the changes."""
    match = _CLOSING.search(fold(text).rstrip(".!。 "))
    if match is None:
        return text, False
    rest = text[: match.start()].strip()
    return "" if is_assent(rest) or normalised(rest) in {"no", "不用"} else rest, True


def is_assent(text: str) -> bool:
    """Made only of agreeing words. Without this, a model that says SUBMIT could send anything."""
    words = list(_WORD.finditer(plain := normalised(text)))
    return "".join(word[0] for word in words) == plain and any(word["agrees"] for word in words)


def particulars(proposal: Mapping[str, str]) -> list[str]:
    """What the second confirmation must repeat."""
    return [proposal[name] for name in ("amount", "coupon", "order") if proposal.get(name)]


def repeats(text: str, proposal: Mapping[str, str]) -> bool:
    """ "confirm 49.00 A1023", with labels and currency signs allowed and nothing else."""
    match = re.fullmatch(r"(?:confirm |确认)(.+)", normalised(text))
    if match is None:
        return False
    rest = match[1]
    for name in ("coupon", "order"):
        if value := proposal.get(name):
            whole = rf"(?<![a-z\d.-]){re.escape(fold(value))}(?![a-z\d-]|\.\d)"
            rest, found = re.subn(whole, " ", rest, count=1)
            if not found:
                return False
    rest = _LABELS.sub(" ", rest).replace(fold(proposal.get("currency", "")), "").strip()
    if "amount" not in proposal:
        return not rest
    number = re.fullmatch(r"[0-9][0-9,]*(?:\.[0-9]+)?", rest)
    return bool(number) and Decimal(rest.replace(",", "")) == Decimal(proposal["amount"])
