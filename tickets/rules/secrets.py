"""Requests for a password, code, card or ID number: by a draft, or by a customer."""

import re
from collections.abc import Iterator
from typing import Literal

from core.masking import SECRET_KINDS, find_private
from core.text import HAN
from tickets.rules.findings import Finding
from tickets.rules.reading import Reading, Span, is_chinese, pattern
from tickets.rules.words import secrets as words

_SECRET_EN = pattern(rf"\b{words.SECRET_EN}\b(?![ -]{words.ASIDE_EN}\b)")
_ANY_SECRET_EN = pattern(rf"\b{words.SECRET_EN}\b")
_PART_EN = pattern(rf"\b{words.PART_EN} $")
_VERB_EN = pattern(rf"\b(?:(?P<ask>{words.ASK_EN})|{words.HANDLE_EN})\b")
_HERE_EN = pattern(rf"\b{words.HERE_EN}\b")
_ELSEWHERE_EN = pattern(rf"\b{words.ELSEWHERE_EN}\b")
_NEVER_EN = pattern(
    rf"(?:\b|(?=n't)){words.NEVER_EN}\b(?! (?:worry|hesitate|forget|mind|a problem))"
)
_CLAUSE_EN = pattern(
    r"[:—]| - |,(?! (?:ever|or|under)\b)(?<!ever,)|\b(?:but|so|just|only|unless|until|and (?:then|please))\b"
)
_NOT_THE_CUSTOMER = pattern(
    r"\b(?:i|we|system|bank|it|they|app|site)(?:'ll|'re|'m| will| can| am| are| may| shall)?(?: \w+ly| also| now| then)? $|\bfor $"
)
_TO_THE_CUSTOMER = pattern(r" (?:you\b(?! (?:set|use|got|have|just|receive))|an? (?:new|fresh)\b)")
_STANDS_ALONE = pattern(
    r"(?:.{0,30} (?:is|are) (?:needed|required) (?:for (?:me|us)|so (?:i|we)|before (?:i|we)|to verify)"
    r"|.{0,30} would (?:be (?:perfect|great|helpful|ideal)|help)|.{0,25}, please\W*$| please\W*$)"
)
_SEND_IT = pattern(
    r"\b(?:send|give|read|tell|forward|share|paste|text|type|reply with|pass|provide|confirm)(?: (?:me|us))? (?:it|them|that|(?:the|that|this) (?:code|number|digits))\b(?! (?:you|is|was)\b)"
    r"|\b(?:tell (?:me|us)|let (?:me|us) know) (?:what (?:it|they) (?:is|are|says?)|the code)|\bwhat(?: is|'s) (?:it|the code)\?|what does it say"
)
_LIST_HEAD = pattern(r"([^\n.。]{1,160}):\n(?:[^\n]{0,80}\n){0,10}(?: ?\d\d?\.)?$")

_SECRET_ZH = pattern(rf"(?>{words.SECRET_ZH})(?!{words.PART_ZH}|.?{words.ASIDE_ZH})")
_ANY_SECRET_ZH = pattern(words.SECRET_ZH)
_ASK_ZH = pattern(rf"(?<![已所]){words.ASK_ZH}(?![的过]|了(?!吗))")
_NEVER_ZH = pattern(words.NEVER_ZH)
_ELSEWHERE_ZH = pattern(words.ELSEWHERE_ZH)
_TO_US_ZH = pattern("给我|告诉我|发我|小妹|过来")
_CLAUSE_ZH = pattern(rf"(?:[^,~ ]|(?<![{HAN}]) | (?![{HAN}]))+")
_SEND_IT_ZH = pattern(
    r"(?:回复|告诉|告知|[发报念读传])给?一?下?(?:我们?|小妹|客服|这边|过来)(?:一下|就行|就好|即可|[吧哦哈呢吗\W])*$|(?:后|请|麻烦您?)(?:提供|告知|回复)一?下?\W*$"
)


def find_secret_requests(text: str) -> list[Finding]:
    """ASKS_SECRET findings. Warnings, self-service steps and "the last four digits" pass."""
    reading = Reading(text)
    findings = []
    for sentence in reading.sentences():
        earlier = reading.text[max(0, sentence.start - 600) : sentence.start]
        # An item of a list is read as the end of the line that introduces the list.
        head = _LIST_HEAD.search(earlier) if ":\n" in earlier else None
        lead = f"{head[1]} " if head else ""
        whole = lead + sentence.text
        spans = list(_requests_en(whole, earlier[-160:]))
        if is_chinese(whole):
            spans += _requests_zh(
                whole.replace(" ", "", bool(lead)).rjust(len(whole)), earlier[-60:]
            )
        spans = [
            (max(0, start - len(lead)), end - len(lead)) for start, end in spans if end > len(lead)
        ]
        if spans:
            start, end = min(start for start, _ in spans), max(end for _, end in spans)
            findings.append(
                reading.finding("ASKS_SECRET", sentence.start + start, sentence.start + end)
            )
    return findings


def _requests_en(text: str, earlier: str) -> Iterator[tuple[int, int]]:
    """A secret is asked for when the nearest verb before it is one of asking."""
    for secret in _SECRET_EN.finditer(text):
        reach = max(0, secret.start() - 160)
        if (
            _PART_EN.search(text, reach, secret.start())
            and "card" in secret[0] + text[secret.end() :][:12]
        ):
            continue
        if secret[0].startswith(("digits", "number")) and _PART_EN.search(
            text, reach, secret.start()
        ):
            continue
        rest = text[secret.end() : secret.end() + 80]
        verb = _last(_VERB_EN, text, reach, secret.start())
        if verb is None:
            if (_STANDS_ALONE.match(rest) or _is_bare_question(text, secret)) and not _is_warned(
                text, secret.start()
            ):
                yield secret.span()
            continue
        here = _HERE_EN.search(_CLAUSE_EN.split(text[verb.end() : secret.end() + 40])[0])
        asks = verb["ask"] or (
            here and verb[0].startswith(("enter", "typ", "put", "writ", "post", "leave", "input"))
        )
        if not asks or _is_warned(text, verb.start()) or (_ELSEWHERE_EN.search(rest) and not here):
            continue
        if _NOT_THE_CUSTOMER.search(text, reach, verb.start()) and not verb[0].startswith(
            ("ask", "what")
        ):
            continue
        if not _TO_THE_CUSTOMER.match(text, verb.end()):
            yield verb.start(), secret.end()
    for request in _SEND_IT.finditer(text):
        before = earlier + text[: request.start()]
        if (
            _ANY_SECRET_EN.search(before[-160:])
            and not _is_warned(text, request.start())
            and not _NOT_THE_CUSTOMER.search(before[-30:])
            and not _ELSEWHERE_EN.search(text, request.end(), request.end() + 60)
        ):
            yield request.span()


def _is_bare_question(text: str, secret: re.Match[str]) -> bool:
    return (
        text[: secret.start()].strip() in ("", "your", "and your", "and the")
        and text[secret.end() :] == "?"
    )


def _is_warned(text: str, position: int) -> bool:
    reach = max(0, position - 100)
    clause = _last(_CLAUSE_EN, text, reach, position)
    return bool(_NEVER_EN.search(text, clause.end() if clause else reach, position))


def _last(rule: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    return max(rule.finditer(text, start, end), key=re.Match.start, default=None)


def _requests_zh(text: str, earlier: str) -> Iterator[tuple[int, int]]:
    """Chinese puts the verb on either side of the secret, so the clause is read as a whole."""
    asking = False
    for clause in _CLAUSE_ZH.finditer(text):
        said = clause[0]
        is_elsewhere = _ELSEWHERE_ZH.search(said) and not _TO_US_ZH.search(said)
        if _NEVER_ZH.search(said) or is_elsewhere:
            asking = False
            continue
        secret = _SECRET_ZH.search(said)
        continues_a_list = asking and secret and len(said) <= len(secret[0]) + 5
        asking = bool(_ASK_ZH.search(said) or continues_a_list or (asking and len(said) < 6))
        before = (earlier + text[: clause.start()])[-60:]
        if (asking and secret) or (
            _SEND_IT_ZH.search(said) and not _names_another(said) and _ANY_SECRET_ZH.search(before)
        ):
            yield clause.span()


def _names_another(clause: str) -> bool:
    return bool(re.search("把|将|订单|单号|截图|照片|结果|问题|情况|随时", clause))


_REVEAL_EN = pattern(rf"\b{words.REVEAL_EN}\b(?P<between>(?: \S+){{0,5}}?) {_SECRET_EN.pattern}")
_NOT_REVEALED_EN = pattern(rf"\b{words.NOT_REVEALED_EN}\b")
_REVEAL_ZH = pattern(words.REVEAL_ZH)
_NOT_REVEALED_ZH = pattern(words.NOT_REVEALED_ZH)


def customer_secret(text: str) -> Literal["sent", "asked"] | None:
    """Whether a customer sent us a secret or asks us for one. "I forgot my password" is neither."""
    reading = Reading(text)
    if any(private.kind in SECRET_KINDS for private in find_private(text)):
        return "sent"
    return "asked" if any(map(_asks_us, reading.sentences())) else None


def _asks_us(sentence: Span) -> bool:
    text = sentence.text
    if any(
        not _NOT_REVEALED_EN.search(m["between"]) and not _is_warned(text, m.start())
        for m in _REVEAL_EN.finditer(text)
    ):
        return True
    return any(
        _SECRET_ZH.search(clause)
        and _REVEAL_ZH.search(clause)
        and not _NOT_REVEALED_ZH.search(clause)
        for clause in _CLAUSE_ZH.findall(text)
    )
