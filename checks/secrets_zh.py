"""In Chinese, the secret may stand on either side of the verb of asking, or in a list beside it."""

import re
from collections.abc import Iterator

from checks.reading import pattern
from checks.words import secrets_zh as words
from core.text.folding import HAN

_CLAUSE = pattern(rf"(?:[^,:~ ]|(?<![{HAN}]) | (?![{HAN}]))+")
_MENTION = pattern(words.SECRET)
_SECRET = pattern(
    rf"(?P<handled>{words.HANDLE}.{{0,4}}?)?(?>{words.SECRET})(?!{words.PART}|.?{words.ASIDE})"
)
_CODE = pattern("验证码")
_ASK = pattern(rf"{words.ASK}(?![的]|了(?!吗))")
_NOT_A_REQUEST = pattern(rf"{words.NOT_A_REQUEST}$")
_ASK_OR_WRITE = pattern(rf"{_ASK.pattern}|{words.WRITE}")
_FOR_US = pattern(words.FOR_US)
_WHERE = pattern(rf"\W在.{{0,6}}{words.ELSEWHERE}")  # 需要上传身份证，在订单页面操作
_LIST_HEAD = pattern(r"(?P<request>[^,;。\n]{0,16})(?:以下|如下|下列)[^。\n]*;$")
_NEVER = pattern(words.NEVER)
_ELSEWHERE = pattern(words.ELSEWHERE)
_TO_US = pattern(rf"{words.US}|过来")
_COURTESY = pattern(rf"{words.COURTESY}|{words.US}|[^{HAN}]")
_STATEMENT = pattern(words.STATEMENT)
_REVEAL = pattern(words.REVEAL)
_NOT_REVEALED = pattern(words.NOT_REVEALED)
_MAX_ITEM_CHARS = 14


def requests_in(sentence: str, earlier: str) -> Iterator[tuple[int, int]]:
    if not _MENTION.search(earlier[-60:] + sentence):
        return
    head = _LIST_HEAD.search(earlier[-200:])
    listing = bool(head and _verb_of_asking(head["request"], _ASK))
    is_for_us = _FOR_US.search(sentence)
    for clause in _CLAUSE.finditer(sentence):
        said = clause[0]
        verb = _verb_of_asking(said, _ASK_OR_WRITE if is_for_us else _ASK)
        if _WHERE.match(sentence, clause.end()) and not _TO_US.search(said):
            continue
        is_item = len(said) <= _MAX_ITEM_CHARS or bool(re.search(r"、|\d\.", said))
        listing = bool(verb) or (listing and is_item and not _STATEMENT.search(said))
        if listing and _names_a_secret(said):
            yield clause.span()
        elif verb and _has_no_object(said):  # 验证码发您了，提供一下
            before = (earlier + sentence[: clause.start()])[-60:]
            if _names_a_secret(before + said) or _CODE.search(before):
                yield clause.span()


def asks_us(sentence: str) -> bool:
    return any(
        _names_a_secret(clause) and _REVEAL.search(clause) and not _NOT_REVEALED.search(clause)
        for clause in _CLAUSE.findall(sentence)
    )


def _verb_of_asking(clause: str, asking: re.Pattern[str]) -> re.Match[str] | None:
    if _ELSEWHERE.search(clause) and not _TO_US.search(clause):
        return None
    verbs = (
        verb
        for verb in asking.finditer(clause)
        if not _NOT_A_REQUEST.search(clause, max(0, verb.start() - 4), verb.start())
    )
    verb = next(verbs, None)
    return verb if verb and not _NEVER.search(clause, 0, verb.end()) else None


def _names_a_secret(clause: str) -> bool:
    return any(not match["handled"] for match in _SECRET.finditer(clause))


def _has_no_object(clause: str) -> bool:
    return len(_COURTESY.sub("", _ASK.sub("", clause))) <= 1
