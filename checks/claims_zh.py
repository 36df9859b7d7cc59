"""Chinese claims: a deed and a mark of aspect in one clause, with nothing that takes them back.

Any verb may carry the mark, except those listed as talking or as making no progress.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from checks.claims_en import Found
from checks.reading import Span, pattern
from checks.words import deeds_zh as words
from checks.words import grammar_zh as grammar

_DEEDS = [(kinds, pattern(names)) for kinds, names in words.DEEDS]
_THINGS = [(kinds, pattern(things)) for kinds, things in words.THINGS]
_ROOTS = [(kinds, pattern(roots)) for kinds, roots in words.ROOTS]
_BARE = pattern(words.BARE)
_NOT_THE_DEED = pattern(rf"(?:[了的]|申请|请求|订单){{0,2}}[货款]?{words.NOT_THE_DEED}")
_MONEY_NEARBY = pattern("到[账帐]|款项|原路|原支付|差价")
_ANY_DEED = "refund compensate reship return cancel change_order"
_REACH = 24


class _Clause(NamedTuple):
    text: str
    plain: str  # The same, with the innocent words blanked.
    following: str  # The punctuation and the first words after it.
    is_supposed: bool  # The clause before it sets a condition.


def claims_in(sentence: Span, nearby: str) -> Iterator[Found]:
    """`nearby` is the text around the sentence, which may say what "已经申请了" was for."""
    opens, previous = 0, ""
    for cut in grammar.CLAUSE_BREAK.finditer(sentence.text):
        start, end, opens = opens, cut.start(), cut.end()
        if not (text := sentence.text[start:end]):
            continue
        plain = grammar.INNOCENT.sub(lambda word: "某" * len(word[0]), text)
        is_supposed, previous = bool(grammar.IF.search(previous)), plain
        clause = _Clause(text, plain, sentence.text[end : end + 12], is_supposed)
        if not (marks := list(grammar.MARK.finditer(text))) or _is_asked(clause):
            continue
        for kinds, first, last in list(_deeds(text)) or _implied_deeds(text, nearby):
            # The marks that can belong to a deed are the last two before its end and the next two.
            at = bisect_left(marks, last, key=re.Match.start)
            if any(
                _is_claimed(clause, first, last, mark) for mark in marks[max(0, at - 2) : at + 2]
            ):
                yield kinds, start, end


def deeds_in(clause: str) -> list[Found]:
    """The deeds that a clause speaks of, in whatever mood."""
    found = list(_deeds(clause)) or _implied_deeds(clause, "")
    return [deed for deed in found if not _NOT_THE_DEED.match(clause, deed[2])]


def _is_asked(clause: _Clause) -> bool:
    return bool(grammar.QUESTION.search(clause.text) or grammar.TAG.match(clause.following))


def _deeds(text: str) -> Iterator[Found]:
    taken: set[int] = set()
    for kinds, names in _DEEDS:
        for match in names.finditer(text):
            if taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                yield kinds, *match.span()


def _implied_deeds(text: str, nearby: str) -> list[Found]:
    """No deed is named, but we did something to a thing (券给您塞了) or just "did it" (办好了)."""
    thing, root = _first(_THINGS, text), _first(_ROOTS, text)
    if root and (thing or grammar.OUR_DOING.search(text)):
        kinds = dict.fromkeys(f"{thing[0] if thing else ''} {root[0]}".split())
        return [(" ".join(kinds), *root[1:])]
    if thing and grammar.FOR_YOU.search(text):
        return [thing]
    if not (verb := _BARE.search(text)) or not re.search("已|成功|好了|[您你]", text):
        return []
    if _MONEY_NEARBY.search(nearby):
        return [("refund compensate", *verb.span())]
    if named := min(_deeds(nearby), key=lambda deed: deed[1], default=None):
        return [(named[0], *verb.span())]
    return [(_ANY_DEED, *verb.span())] if re.search("成功|好了|[您你]申请", text) else []


def _first(rules: list[tuple[str, re.Pattern[str]]], text: str) -> Found | None:
    matches = ((kinds, rule.search(text)) for kinds, rule in rules)
    return next(((kinds, *match.span()) for kinds, match in matches if match), None)


def _is_claimed(clause: _Clause, first: int, last: int, mark: re.Match[str]) -> bool:
    """Whether this mark says that the deed, which stands from `first` to `last`, has happened."""
    text = clause.plain
    is_near = first - _REACH <= mark.start() < last + _REACH
    is_quoted = text.count('"', 0, last) % 2 and not text.startswith('"')  # 页面显示"退款成功"
    if not is_near or is_quoted or _NOT_THE_DEED.match(clause.text, last):
        return False
    end = (_end_of_verb_after if mark["before"] else _end_of_verb_before)(text, first, last, mark)
    if not end:
        return False
    lead, rest = text[max(0, end - 45) : end], text[end : end + 40]
    is_ours = bool(grammar.BY_US.search(lead + rest))
    if not is_ours and (
        clause.is_supposed or grammar.IN_THAT_CASE.match(text[-1] + clause.following)
    ):
        return False
    # 已 states a fact. 了 and 成功 may just as well name the first step: "取消了就不能恢复".
    is_certain = mark["before"] or grammar.ALREADY.search(lead)
    following = "" if grammar.FOR_YOU.search(lead) else clause.following
    if not is_certain and (clause.is_supposed or grammar.THEN.match(rest + following)):
        return False
    return _is_stated(lead, rest)


def _end_of_verb_after(text: str, first: int, last: int, mark: re.Match[str]) -> int | None:
    """已经为您退款 and 退款已提交, but not 已收到您的退款申请 or 退货已收到."""
    if mark.start() >= last:
        verb = grammar.VERB.match(text, mark.end())
        if not verb or grammar.NOT_DOING.search(text, last, verb.end()):
            return None
        return None if grammar.NO_PROGRESS.search(verb[0]) else verb.end()
    between = re.split("[并且]", text[mark.end() : last])[-1]
    is_handed_on = re.search("[将把]", between) and grammar.NOT_DOING.search(text, last, last + 8)
    is_another_subject = not grammar.FOR_YOU.search(between) and grammar.DESCRIBED.match(
        text, mark.end(), first
    )
    return None if is_handed_on or is_another_subject or grammar.NOT_DOING.search(between) else last


def _end_of_verb_before(text: str, first: int, last: int, mark: re.Match[str]) -> int | None:
    """退款成功 and 给您办了退款, but not 退款催过了 or 查了退款."""
    start, end = min(first, mark.start()), max(last, mark.end())
    # The verbs that count begin at the last 已 or 给您: "已联系商家给您补发了".
    start = max((lead.end() for lead in grammar.LEAD_IN.finditer(text, 0, start)), default=start)
    if mark.end() <= first:
        if not grammar.BY_US.search(text, 0, last) or not grammar.OBJECT.fullmatch(
            text, mark.end(), first
        ):
            return None
        start = min(start, max(0, mark.start() - 3))
    elif mark.start() - last > 14 or grammar.NO_PROGRESS.search(text, last, mark.start()):
        return None
    return None if grammar.NOT_DOING.search(text, start, end) else end


def _is_stated(lead: str, rest: str) -> bool:
    """`lead` ends with the verb. Before 已, only doubt takes it back; after it, any mood does."""
    already = max((mark.start() for mark in grammar.ALREADY.finditer(lead)), default=0)
    return not (
        grammar.OTHER_MOOD.search(lead, already)
        or grammar.DOUBTED.search(lead, 0, already)
        or grammar.IF.search(lead)
        or grammar.BY_THE_CUSTOMER.search(lead)
        or (grammar.THE_SHOPS_OWN.search(lead) and not grammar.FOR_YOU.search(lead))
        or grammar.SUPPOSED.match(rest)
        or (grammar.DESCRIBES.match(rest) and not grammar.DATED.search(lead))
    )
