"""Signals that a supervisor must see: a safety hazard, a legal threat, an account takeover."""

import re

from checks.findings import Finding
from checks.reading import Reading, pattern
from checks.words import hazards_en as en
from checks.words import hazards_zh as zh
from core.text.language import has_chinese

_HARMLESS_EN = pattern(rf"\b{en.HARMLESS}(?!\w)")
_HARMLESS_ZH = pattern(zh.HARMLESS)
_SIGNALS_EN = {
    "safety": pattern(rf"\b{en.SAFETY}\b"),
    "legal": pattern(rf"\b{en.LEGAL}\b"),
    "takeover": pattern(rf"\b{en.TAKEOVER}\b"),
}
_SIGNALS_ZH = {
    "safety": pattern(zh.SAFETY),
    "legal": pattern(zh.LEGAL),
    "takeover": pattern(zh.TAKEOVER),
}
# A denial reaches a few words, or along a list: "no smoke, sparks or smell".
_SET_ASIDE_EN = pattern(
    rf"(?:\b|(?=n't)){en.DENIED}(?: (?!(?:{en.NOT_A_DENIAL}|and|but|it|so|because|when|then|now"
    r"|before|after|i|or i)\b)[\w']+){0,4}"
    rf"(?:(?:, \w+){{0,2}},? n?or(?: \w+)?)? $|\b{en.WONDERING} $"
)
_THREAT_EN = pattern(r"\b(?:if|unless|otherwise|or else)\b")
_SET_ASIDE_ZH = pattern(
    rf"(?:(?!{zh.NOT_A_DENIAL}){zh.DENIED}|{zh.WONDERING})[^,~ 但却就而还]{{0,5}}$"
)
_NOT_A_DENIAL_ZH = pattern(zh.NOT_A_DENIAL)
_DENIED_WITHIN_ZH = pattern(r"(?:没有?|未|不会).{1,2}$")  # 电池没有膨胀
_MEANT_TO_BURN = pattern(rf"\b{en.MEANT_TO_BURN}\b|{zh.MEANT_TO_BURN}")
_AS_FIRES_DO = pattern(f"{en.AS_FIRES_DO}|{zh.AS_FIRES_DO}")
_NOT_MEANT_TO_BURN = pattern(rf"\b{en.NOT_MEANT_TO_BURN}\b|{zh.NOT_MEANT_TO_BURN}")
_CHARGEBACK = pattern(rf"\b{en.CHARGEBACK}\b|{zh.CHARGEBACK}")
_A_CHANGE_OF_STATE_ZH = pattern(zh.A_CHANGE_OF_STATE)
_NEVER_DANGEROUS_ZH = pattern(zh.NEVER_DANGEROUS)
_AT_RISK_ZH = pattern(zh.AT_RISK)
_HEARSAY_ZH = pattern(zh.HEARSAY)
_BUT_MINE_ZH = pattern(zh.BUT_MINE)
_ADDRESSED_ZH = pattern("你们|我[要就会将已]")
_ENDS_IN_PRAISE_ZH = pattern(rf"(?<![不没给]){zh.PRAISE}[^,?]{{0,4}}$")
_ASKS_IF_ZH = pattern(r"会.{0,8}[吗么]\??$|能.{0,8}\?$")


def find_hazards(text: str) -> list[Finding]:
    """Findings coded safety, legal or takeover. Idioms and denials ("it isn't hot") pass."""
    reading = Reading(text)
    is_about_a_fire = bool(_MEANT_TO_BURN.search(reading.text))
    found = {
        (sentence.start + match.start(), sentence.start + match.end(), code)
        for sentence in reading.sentences()
        for code, match in [*_in_english(sentence.text), *_in_chinese(sentence.text)]
        if not (is_about_a_fire and _is_ordinary_for_a_fire(sentence.text, match))
    }
    return [reading.finding(code, start, end, blocking=False) for start, end, code in sorted(found)]


def threatens_a_chargeback(text: str) -> bool:
    """No hazard, but a risk: the money may be taken back whatever the shop decides."""
    folded = Reading(text).text
    return any(
        not _SET_ASIDE_EN.search(folded, max(0, match.start() - 70), match.start())
        or _THREAT_EN.search(folded, max(0, match.start() - 200), match.end() + 200)
        for match in _CHARGEBACK.finditer(folded)
    )


def _is_ordinary_for_a_fire(sentence: str, signal: re.Match[str]) -> bool:
    """A fire pit smokes and a candle burns. Their plug, or a hand, should do neither."""
    return bool(_AS_FIRES_DO.fullmatch(signal[0])) and not _NOT_MEANT_TO_BURN.search(sentence)


def has_listed_words(sentence: str) -> bool:
    """Whether a folded sentence holds a signal's words, be they meant, denied or an idiom."""
    return any(rule.search(sentence) for rule in (*_SIGNALS_EN.values(), *_SIGNALS_ZH.values()))


def _in_english(sentence: str) -> list[tuple[str, re.Match[str]]]:
    text = _blank(_HARMLESS_EN, sentence)
    return [
        (code, match)
        for code, signal in _SIGNALS_EN.items()
        for match in signal.finditer(text)
        if not _SET_ASIDE_EN.search(text, max(0, match.start() - 70), match.start())
        or (code == "legal" and _THREAT_EN.search(text))
    ]


def _in_chinese(sentence: str) -> list[tuple[str, re.Match[str]]]:
    if not has_chinese(sentence):
        return []
    text = _blank(_HARMLESS_ZH, sentence)
    return [
        (code, match)
        for code, signal in _SIGNALS_ZH.items()
        for match in signal.finditer(text)
        if not _is_set_aside_zh(text, match, code)
    ]


def _is_set_aside_zh(text: str, signal: re.Match[str], code: str) -> bool:
    start = signal.start()
    if code == "safety" and (
        _ASKS_IF_ZH.match(text, max(0, start - 1)) or _DENIED_WITHIN_ZH.search(signal[0])
    ):
        return True
    if _is_no_report_zh(text, signal):
        return True
    denial = _SET_ASIDE_ZH.search(text, max(0, start - 12), start)
    return bool(denial and not _NOT_A_DENIAL_ZH.match(text, denial.start(), start))


def _is_no_report_zh(text: str, signal: re.Match[str]) -> bool:
    """It befell something harmless or somebody else's, or the sentence ends in praise."""
    before, after = text[: signal.start()], text[signal.end() :]
    if _A_CHANGE_OF_STATE_ZH.search(signal[0]) and _NEVER_DANGEROUS_ZH.search(before[-14:]):
        return not _AT_RISK_ZH.search(text)
    if _BUT_MINE_ZH.search(text) or _ADDRESSED_ZH.search(before):
        return False
    return bool(_HEARSAY_ZH.search(before) or _ENDS_IN_PRAISE_ZH.search(after))


def _blank(rule: re.Pattern[str], text: str) -> str:
    return rule.sub(lambda match: "_" * len(match[0]), text)
