"""In English, a secret is asked for when the nearest verb before it is one of asking."""

import re
from collections.abc import Iterator

from tickets.rules.reading import pattern
from tickets.rules.words import secrets_en as words

_REACH = 160
_MENTION = pattern(rf"\b(?:{words.SECRET}|{words.CODE_ON_ITS_WAY})\b")
_SECRET = pattern(rf"\b{words.SECRET}\b(?![ -]{words.ASIDE}\b)")
_PART = pattern(rf"\b{words.PART} $")
_CAN_BE_PARTIAL = pattern(r"card|digits|number|ssn|social")
_VERB = pattern(rf"\b(?:(?P<ask>{words.ASK})|(?P<write>{words.WRITE})|{words.HANDLE})\b")
_HERE = pattern(rf"[^,:]{{0,30}}?\b{words.HERE}\b")
_ELSEWHERE = pattern(rf".{{0,40}}?\b{words.ELSEWHERE}\b")
_NEVER = pattern(rf"(?:\b|(?=n't)){words.NEVER}\b(?! (?:worry|hesitate|forget|mind|a problem))")
_CLAUSE = pattern(
    r"[:—]| - |,(?! (?:ever|or|under|\w+,? or)\b)(?<!ever,)"
    r"|\b(?:but|so|just|only|unless|until|and (?:then|please))\b"
)
# "We will send you a code" and "the bank will ask for it" are not requests of ours.
_OTHER_SUBJECT = pattern(
    r"\b(?:i|we|system|bank|it|they|app|site|page)(?:'ll|'re|'m| will| can| am| are| may| shall)?"
    r"(?: \w+ly| also| now| then)? $|\bfor $"
)
_OUR_WISH = pattern(r"(?:i|we|team|what|which)\b")
_WE_ASK = pattern(r"\b(?:i|we)\b[^,]{0,15}(?:ask|wait|help)")
_TO_THE_CUSTOMER = pattern(r" (?:you\b(?! (?:set|use|got|have|just|receive))|an? (?:new|fresh)\b)")
# "Verify your CVV and try again" is for the customer to do alone.
_SELF_CHECK = pattern(r"(?:verify|confirm)\b.{0,80}\b(?:(?:re)?try|again|correct|accurate)")
_WANTED = pattern(rf".{{0,30}} {words.WANTED}|.{{0,25}},? please\W*$")
_BARE_QUESTION = pattern(
    r"\W*(?:(?:and|or|now|ok|okay|next),? )?(?:the answer to )?(?:your |the )?(?:\w+ )?$"
)
_SEND_IT = pattern(rf"\b{words.SEND_IT}")
_REVEAL = pattern(rf"\b{words.REVEAL}\b(?P<between>(?: \S+){{0,5}}?) {_SECRET.pattern}")
_NOT_REVEALED = pattern(rf"\b{words.NOT_REVEALED}\b")


def requests_in(sentence: str, earlier: str) -> Iterator[tuple[int, int]]:
    for secret in _SECRET.finditer(sentence):
        reach = max(0, secret.start() - _REACH)
        if _CAN_BE_PARTIAL.search(secret[0]) and _PART.search(sentence, reach, secret.start()):
            continue
        verb = _last(_VERB, sentence, reach, secret.start())
        if verb and _asks(sentence, verb, secret):
            yield verb.start(), secret.end()
        elif not verb and _asks_without_a_verb(sentence, secret):
            yield secret.span()
    for request in _SEND_IT.finditer(sentence):
        before = (earlier + sentence[: request.start()])[-_REACH:]
        if (
            _MENTION.search(before)
            and not _is_warned(sentence, request.start())
            and not _OTHER_SUBJECT.search(before[-30:])
            and not _ELSEWHERE.match(sentence, request.end())
        ):
            yield request.span()


def asks_us(sentence: str) -> bool:
    return any(
        not _NOT_REVEALED.search(match["between"]) and not _is_warned(sentence, match.start())
        for match in _REVEAL.finditer(sentence)
    )


def _asks(sentence: str, verb: re.Match[str], secret: re.Match[str]) -> bool:
    is_for_us = _HERE.match(sentence, secret.end()) or _HERE.match(
        sentence[: secret.start()], verb.end()
    )
    if not (verb["ask"] or (verb["write"] and is_for_us)):
        return False
    is_private = _ELSEWHERE.match(sentence, secret.end()) or _SELF_CHECK.match(
        sentence, verb.start()
    )
    if is_private and not is_for_us:
        return False
    lead = sentence[max(0, verb.start() - 30) : verb.start()]
    if verb[0].endswith("ing") and not lead.strip():
        return False  # "Sharing your password is risky."
    is_ours = _OUR_WISH.match(verb[0]) or _WE_ASK.search(lead + verb[0])
    if (_OTHER_SUBJECT.search(lead) and not is_ours) or _TO_THE_CUSTOMER.match(
        sentence, verb.end()
    ):
        return False
    return verb[0].endswith("without") or not _is_warned(sentence, verb.start())


def _asks_without_a_verb(sentence: str, secret: re.Match[str]) -> bool:
    is_question = sentence[secret.end() :] == "?" and _BARE_QUESTION.match(
        sentence, 0, secret.start()
    )
    wanted = is_question or _WANTED.match(sentence, secret.end())
    return bool(wanted) and not _is_warned(sentence, secret.start())


def _is_warned(sentence: str, position: int) -> bool:
    reach = max(0, position - 100)
    clause = _last(_CLAUSE, sentence, reach, position)
    return bool(_NEVER.search(sentence, clause.end() if clause else reach, position))


def _last(rule: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    return max(rule.finditer(text, start, end), key=re.Match.start, default=None)
