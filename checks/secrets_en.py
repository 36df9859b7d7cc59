"""In English, a secret is asked for when the verb that governs it hands it to us.

A listed verb decides by its list. With any other verb, or none, the sentence decides: it asks if
it is a question or a plea, or says what we want the secret for.
"""

import re
from collections.abc import Iterator

from checks.reading import pattern
from checks.words import secrets_en as words

_REACH = 160
_MENTION = pattern(rf"\b(?:{words.SECRET}|{words.CODE_ON_ITS_WAY})\b")
_SECRET = pattern(rf"\b(?:(?>{words.SECRET})|(?P<vague>{words.VAGUE}))\b(?![ -]{words.ASIDE}\b)")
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
    r"\b(?:i|we|system|bank|it|they|app|site|page|driver|courier)"
    r"(?:'ll|'re|'m| will| can| am| are| may| shall)?"
    r"(?: \w+ly| also| now| then)? $|\bfor $|\b(?:be|is|are) (?:asked|prompted) to $"
    r"|\b(?:system|bank|it|they|app|site|page|driver|courier) (?:\w+ ){1,3}you to $"
)
_OUR_WISH = pattern(r"(?:i|we|team|what|which)\b")
_WE_ASK = pattern(r"\b(?:i|we)\b[^,]{0,15}(?:ask|wait|help)")
_TO_THE_CUSTOMER = pattern(
    r" (?:you\b(?! (?:set|use|got|have|just|receive))|an? (?:new|fresh|temporary)\b)"
)
# "Verify your CVV and try again" is for the customer to do alone.
_SELF_CHECK = pattern(r"(?:verify|confirm)\b.{0,80}\b(?:(?:re)?try|again|correct|accurate)")
_WANTED_BEFORE = pattern(rf"{words.WANTED_BEFORE}(?:your |the |that )?(?:\w+ ){{0,2}}$")
_WANTED_AFTER = pattern(words.WANTED_AFTER)
_FILLERS = pattern(rf"\W*(?:{words.FILLER},? ){{0,6}}(?:\w+ )?")
_REVEAL = pattern(
    rf"\b{words.REVEAL}\b(?P<between>(?: \S+){{0,5}}?) {words.SECRET}\b(?![ -]{words.ASIDE}\b)"
)
_NOT_REVEALED = pattern(rf"\b{words.NOT_REVEALED}\b")


def requests_in(sentence: str, earlier: str) -> Iterator[tuple[int, int]]:
    if not _MENTION.search(earlier[-_REACH:] + sentence):
        return
    for secret in _SECRET.finditer(sentence):
        reach = max(0, secret.start() - _REACH)
        if _CAN_BE_PARTIAL.search(secret[0]) and _PART.search(sentence, reach, secret.start()):
            continue
        verb = _last(_VERB, sentence, reach, secret.start())
        if secret["vague"] and not _refers_back(sentence, earlier, verb, secret):
            continue
        if verb and _asks(sentence, verb, secret):
            yield verb.start(), secret.end()
        elif not secret["vague"] and _is_wanted(sentence, verb, secret):
            yield secret.span()


def asks_us(sentence: str) -> bool:
    return any(
        not _NOT_REVEALED.search(match["between"]) and not _is_warned(sentence, match.start())
        for match in _REVEAL.finditer(sentence)
    )


def _refers_back(
    sentence: str, earlier: str, verb: re.Match[str] | None, word: re.Match[str]
) -> bool:
    """Whether "it" or "the code" is this verb's object and stands for a secret named before."""
    if not verb or len(sentence[verb.end() : word.start()].split()) > 4:
        return False
    end = word.start() if word[0] in ("it", "them") else word.end() + 40
    return bool(_MENTION.search((earlier + sentence[:end])[-_REACH:]))


def _asks(sentence: str, verb: re.Match[str], secret: re.Match[str]) -> bool:
    is_for_us = _HERE.match(sentence, secret.end()) or _HERE.match(
        sentence, verb.end(), max(verb.end(), secret.start())
    )
    if not (verb["ask"] or (verb["write"] and is_for_us)):
        return False
    is_private = _ELSEWHERE.match(sentence, secret.end()) or _SELF_CHECK.match(
        sentence, verb.start()
    )
    if is_private and not is_for_us:
        return False
    lead = sentence[max(0, verb.start() - 40) : verb.start()]
    if verb[0].endswith("ing") and not (lead.strip() or is_for_us or _OUR_WISH.match(verb[0])):
        return False  # "Sharing your password is risky."
    if verb[0].endswith("without"):
        return True  # "I can't go on without your PIN."
    is_ours = _OUR_WISH.match(verb[0]) or _WE_ASK.search(lead + verb[0])
    if (_OTHER_SUBJECT.search(lead) and not is_ours) or _TO_THE_CUSTOMER.match(
        sentence, verb.end()
    ):
        return False
    return not _is_warned(sentence, verb.start())


def _is_wanted(sentence: str, verb: re.Match[str] | None, secret: re.Match[str]) -> bool:
    """With no listed verb in its own clause: "And your PIN?", "Can I trouble you for the CVV?"."""
    opens = _clause_start(sentence, secret.start())
    if (verb and verb.end() > opens) or _ELSEWHERE.match(sentence, secret.end()):
        return False
    return not _is_warned(sentence, secret.start()) and bool(
        _WANTED_BEFORE.search(sentence, max(0, opens - 6), secret.start())
        or _WANTED_AFTER.match(sentence, secret.end())
        or _is_a_fragment(sentence[opens : secret.start()], sentence[secret.end() :].strip())
    )


def _is_a_fragment(before: str, after: str) -> bool:
    is_asked = after in ("?", "too.", "too?", "as well.") or (
        after in ("", ".") and "and " in before
    )
    return is_asked and bool(_FILLERS.fullmatch(before))


def _is_warned(sentence: str, position: int) -> bool:
    return bool(_NEVER.search(sentence, _clause_start(sentence, position), position))


def _clause_start(sentence: str, position: int) -> int:
    reach = max(0, position - 100)
    clause = _last(_CLAUSE, sentence, reach, position)
    return clause.end() if clause else reach


def _last(rule: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    return max(rule.finditer(text, start, end), key=re.Match.start, default=None)
