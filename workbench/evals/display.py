"""Runs as the pages show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from evals.comparison import Verdict, change_between
from evals.grading import LAYERS, Miss, explain
from evals.models import Change, Replayed, Result
from evals.replay import DIFFERENCES
from workbench.diffs import render_diff

TONES = {Change.REGRESSED: "danger", Change.IMPROVED: "ok", Change.NEW: "info"}


@dataclass(frozen=True)
class Side:
    """One case in one run. The baseline keeps what was missed, but no draft."""

    misses: Sequence[Miss]
    seen: Mapping[str, Any] | None = None
    error: str = ""

    @property
    def reasons(self) -> list[tuple[str, str]]:
        return [(str(LAYERS[miss["layer"]]), explain(miss)) for miss in self.misses]


@dataclass(frozen=True)
class Pair:
    result: Result
    before: Side | None
    after: Side
    change: Change

    @property
    def tone(self) -> str:
        return TONES.get(self.change, "neutral")

    @property
    def notable(self) -> bool:
        return self.result.closes_gate or self.change in (Change.REGRESSED, Change.IMPROVED)


def pairs_of(results: Sequence[Result], other: Sequence[Result] | None) -> list[Pair]:
    """Against another run, or else the baseline. What closes the gate comes first."""
    if other is None:
        earlier = {
            each.case_id: Side(each.baseline_misses)
            for each in results
            if each.baseline_misses is not None
        }
    else:
        earlier = {each.case_id: _side(each) for each in other}
    pairs = []
    for result in results:
        before, change = earlier.get(result.case_id), Change.UNCHANGED
        if other is None:
            change = Change(result.change or change)
        elif not (result.error or (before and before.error)):
            change = change_between(before.misses if before else None, result.misses)
        pairs.append(Pair(result, before, _side(result), change))
    return sorted(
        pairs, key=lambda p: (not p.result.closes_gate, not p.result.critical, p.result.passed)
    )


def layer_rows(verdict: Verdict) -> list[tuple[str, int, int]]:
    quality, scripted = verdict.quality.layers, verdict.scripted.layers
    return [(str(label), quality[layer], scripted[layer]) for layer, label in LAYERS.items()]


def replayed_row(row: Replayed) -> dict[str, Any]:
    now, then = row.now or {}, row.then or {}
    if now.get("draft") and then.get("draft"):
        old, new = _marked_drafts(now["draft"], then["draft"])
        now, then = now | {"draft": old}, then | {"draft": new}
    return {
        "row": row,
        "now": now,
        "then": then,
        "differences": [DIFFERENCES[name] for name in row.differences],
        "reasons": Side(row.misses).reasons if row.change == Change.REGRESSED else [],
    }


def _marked_drafts(before: str, after: str) -> list[SafeString]:
    sides = (("-", before), ("+", after))
    lines = [*render_diff([(mark, line) for mark, text in sides for line in text.split("\n")])]
    return [
        format_html_join("\n", "{}", ([line] for kind, line in lines if kind == side))
        for side in ("old", "new")
    ]


def _side(result: Result) -> Side:
    return Side(result.misses, result.seen, result.error)
