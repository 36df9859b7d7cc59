"""A figure must be a figure of the same thing as in its source.

"The refund takes 30 days" borrows from the return period if another figure of the cited passages
stands among the reply's words, and the 30 days stand among others.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext_noop

from checks.figures import MEASURE, figures_in
from checks.findings import Finding
from checks.reading import Reading, pattern
from checks.topics import terms_of
from core.reasons import Wording

_SOURCE_SAYS = Wording("checks.source_says", gettext_noop("For this, the source gives %s."))
_KINDS = {"amount", "duration", "percentage"}
_BREAK = pattern(r",(?!\d{3})|\b(?:but|while|whereas|otherwise|so)\b")
_WEAK_BREAK = pattern(r"\b(?:and|or|plus)\b|[、(]|而|或")
_A_THRESHOLD = pattern(
    r"(?:\b(?:over|above|under|below|least|than|spend|minimum(?: \w+){0,2})"
    r"|满|超过|[低高]于|不足|达到) ?$"
)
_THRESHOLD_AFTER = pattern(r" or (?:more|over|above)|以[上下]")
_A_CONDITION = pattern(r"\b(?:if|unless)\b|如果|若")
_SAME_SUBJECT = pattern(r",? ?and (?:is|are|has|have|can|costs|takes|holds|lasts)\b")
_NUMBER = r"\d{1,9}(?:\.\d{1,4})?"
_TIER = pattern(
    rf"(?P<low>{_NUMBER})\D{{0,3}}?(?:-|~|to|至|到) ?\D?(?P<high>{_NUMBER})"
    rf"|(?P<least>{_NUMBER})\D{{0,8}}?(?:or more|以上)"
    rf"|(?P<most>{_NUMBER})\D{{0,8}}?(?:or less|以下)|(?:up to|under) \D?(?P<under>{_NUMBER})"
)
_TAKES = pattern(r"\btakes? (?:\w+ ){0,2}$|(?:需要?|耗时)约?$")
# How much a word counts: beside the figure, elsewhere in its sentence, and beside another figure.
_BESIDE, _NEARBY, _ELSEWHERE = 1.0, 0.7, 0.25
_ASKED = 0.6
_ROLES = {"=condition", "=threshold", "=takes", "=price"}
_MIN_LEAD = 0.45
_MIN_LEAD_TO_BLOCK = 0.7
MAX_FIGURES = 200


class _Placed(NamedTuple):
    kind: str
    start: int
    end: int
    written: str
    values: frozenset[Hashable]
    context: dict[str, float]
    sentence: str
    tier: tuple[Decimal, Decimal] | None  # as in "5 to 10 kg: $8"

    def holds(self, number: Decimal) -> bool:
        return bool(self.tier and self.tier[0] <= number <= self.tier[1])

    def set_against(self, other: "_Placed") -> "_Placed":
        """Against another sentence's figure, all the words of its own sentence speak for it."""
        if other.sentence == self.sentence:
            return self
        return self._replace(context={t: max(w, _NEARBY) for t, w in self.context.items()})


def misplaced_figures(
    reading: Reading, passages: Sequence[str], *, record: Sequence[str] = (), asked: str = ""
) -> list[Finding]:
    """Figures that the `record` also holds are left alone. `asked` says what "it" is."""
    if not passages or not (figures := _placed(reading)):
        return []
    sources = [figure for passage in passages for figure in _placed(Reading(passage))]
    on_record = {
        value for text in record for each in _placed(Reading(text)) for value in each.values
    }
    findings = []
    for figure in figures:
        alike = [each for each in sources if each.kind == figure.kind]
        own = [each for each in alike if each.values & figure.values]
        rivals = [each for each in alike if not each.values & figure.values]
        if not own or not rivals or figure.values & on_record:
            continue
        if any(each.sentence.strip() == figure.sentence.strip() for each in own):
            continue
        question = Reading(asked).text if figure is figures[0] else ""
        if found := _by_tier(reading.text, figure, own, rivals, question):
            rival, is_sure = found
            finding = reading.finding(
                "MISPLACED_FIGURE",
                figure.start,
                figure.end,
                blocking=is_sure,
                kind=figure.kind,
                reason=_SOURCE_SAYS(rival.written),
            )
            findings.append(finding)
    return findings


def _by_tier(
    text: str, figure: _Placed, own: list[_Placed], rivals: list[_Placed], asked: str
) -> tuple[_Placed, bool] | None:
    """In a table of tiers, the number that leads up to a figure says which tier is meant."""
    opens = text.rfind(figure.sentence, 0, figure.start + len(figure.sentence))
    leading = re.search(_NUMBER, text[opens : figure.start])
    meant = [each for each in (*own, *rivals) if leading and each.holds(Decimal(leading[0]))]
    if not meant or not any(each.tier for each in own):
        return _by_words(figure, own, rivals, asked)
    return None if any(each in own for each in meant) else (meant[0], False)


def _by_words(
    figure: _Placed, own: list[_Placed], rivals: list[_Placed], asked: str
) -> tuple[_Placed, bool] | None:
    """The rival that fits clearly better, and whether that is sure enough to block."""
    context = figure.context
    if not any(term in each.context for term in context.keys() - _ROLES for each in own + rivals):
        context = dict.fromkeys(terms_of(asked), _ASKED) | context
    best = max(own, key=lambda each: _fit(context, each))
    rival = max((each.set_against(best) for each in rivals), key=lambda each: _fit(context, each))
    best = best.set_against(rival)
    lead, held = _fit(context, rival) - _fit(context, best), _held_by(context, best, rival)
    return (rival, lead >= _MIN_LEAD_TO_BLOCK and not held) if lead >= _MIN_LEAD + held else None


def _fit(context: dict[str, float], source: _Placed) -> float:
    return sum(weight * source.context.get(term, 0) for term, weight in context.items())


def _held_by(context: dict[str, float], own: _Placed, rival: _Placed) -> float:
    """How much of the wording fits the figure's own place, and not its rival's."""
    return sum(
        weight * own.context.get(term, 0)
        for term, weight in context.items()
        if term not in rival.context and weight > _ELSEWHERE
    )


def _placed(reading: Reading) -> list[_Placed]:
    values: dict[tuple[int, int, str], set[Hashable]] = defaultdict(set)
    for figure in figures_in(reading):
        if figure.kind in _KINDS or MEASURE in figure.kind:  # A range's ends share a span.
            values[figure.start, figure.end, figure.kind].update(figure.readings)
    spans, placed = sorted(values)[:MAX_FIGURES], []
    heading: set[str] = set()
    for sentence in reading.sentences():
        inside = [span for span in spans if sentence.start <= span[0] < sentence.end]
        if not inside and not re.search(r"[.!?;。]$", sentence.text):
            heading = terms_of(sentence.text)
        for start, end, kind in inside:
            alike = [(a - sentence.start, b - sentence.start) for a, b, k in inside if k == kind]
            own = (start - sentence.start, end - sentence.start)
            context = dict.fromkeys(heading, _NEARBY) | _context(sentence.text, own, alike)
            if kind == "amount" and "=threshold" not in context:
                context["=price"] = _NEARBY
            written = reading.original[slice(*reading.locate(start, end))]
            readings = frozenset(values[start, end, kind])
            since = max((b for _, b in alike if b <= own[0]), default=0)
            tier = _tier(sentence.text[since : own[0]])
            placed.append(
                _Placed(kind, start, end, written, readings, context, sentence.text, tier)
            )
    return placed


def _tier(text: str) -> tuple[Decimal, Decimal] | None:
    if not (match := _TIER.search(text)):
        return None
    low, high = match["low"] or match["least"], match["high"] or match["most"] or match["under"]
    return Decimal(low or 0), Decimal(high or "inf")


def _context(text: str, own: tuple[int, int], alike: list[tuple[int, int]]) -> dict[str, float]:
    for start, end in alike:
        text = text[:start] + "_" * (end - start) + text[end:]
    context: dict[str, float] = {}
    for opens, closes in _parts(text, alike):
        held = [span for span in alike if opens <= span[0] < closes]
        between = [span for span in alike if closes <= span[0] < own[0] or own[0] < span[0] < opens]
        # Words with no figure of their own introduce the next one.
        is_anothers = held or between or (opens > own[0] and alike[-1][0] > opens)
        is_anothers = is_anothers and not (closes <= own[0] and _SAME_SUBJECT.match(text, closes))
        weight = _BESIDE if own in held else _ELSEWHERE if is_anothers else _NEARBY
        if own in held and _A_CONDITION.search(text, opens, own[0]):
            context["=condition"] = _NEARBY
        for term in terms_of(text[opens:closes]):
            context[term] = max(weight, context.get(term, 0))
    if _A_THRESHOLD.search(text, 0, own[0]) or _THRESHOLD_AFTER.match(text, own[1]):
        context["=threshold"] = _BESIDE
    elif _TAKES.search(text, 0, own[0]):
        context["=takes"] = _NEARBY
    return context


def _parts(text: str, figures: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Clauses, cut again at an "and" that stands between two figures."""
    cuts = {cut.start() for cut in _BREAK.finditer(text)}
    for (_, end), (start, _) in pairwise(figures):
        if not any(end <= cut < start for cut in cuts):
            weak = _WEAK_BREAK.search(text, end, start)
            cuts |= {weak.start()} if weak else set()
    edges = [0, *sorted(cuts), len(text)]
    return pairwise(edges)
