"""Which passages one run shows its model. The search's doubt means more of them, never none."""

from collections.abc import Iterator

from ai_runs.drafting import briefing
from ai_runs.drafting.case import Case, Json
from ai_runs.drafting.schema import Suggestion, narrowed
from knowledge.retrieval import MAX_PASSAGES, Retrieval
from tickets.choices import APPROVABLE_KINDS
from tickets.order_states import ruled_out

MAX_PASSAGES_IN_DOUBT = 8


class Evidence:
    def __init__(self, case: Case, found: Retrieval, *, scored: bool = False) -> None:
        """`scored` is for drafting with no model, which chooses by the search's figures."""
        self.case, self.found, self._scored = case, found, scored
        enough = (found.reliable or found.everything) and not scored
        self._best = found.ranked[: MAX_PASSAGES if enough else MAX_PASSAGES_IN_DOUBT]
        self._whole = found.everything if enough and len(found.everything) > MAX_PASSAGES else ()
        self._second: Retrieval | None = None
        self.may_search = not found.everything

    @property
    def passages(self) -> briefing.Passages:
        return briefing.numbered(self._best) | briefing.numbered(self._whole, "P")

    def add(self, second: Retrieval) -> None:
        known = {(each.version_id, each.chunk_id) for each in self._best}
        new = [each for each in second.ranked if (each.version_id, each.chunk_id) not in known]
        self._best += new[:MAX_PASSAGES]
        self._second, self.may_search = second, False

    def shorten(self) -> bool:
        """For a model with a small context. False if there is nothing more to leave out."""
        before = len(self.passages)
        self._best, self._whole, self.may_search = self._best[:MAX_PASSAGES], (), False
        return len(self.passages) < before

    def given(self) -> Json:
        search: Json = {"sure": self.found.reliable, "may_repeat": self.may_search}
        if self.found.missing:
            search["answer_depends_on"] = list(self.found.missing)
        if self._scored:
            search["evidence"] = self.found.evidence.get("total", 0)
            search["scores"] = {id_: each.score for id_, each in self.passages.items()}
        return briefing.model_input(self.case, self.passages, search)

    def schema(self, shape: type[Suggestion]) -> Json:
        return narrowed(
            shape,
            passages=list(self.passages),
            orders=list(briefing.numbered_orders(self.case)),
            actions=list(self._possible_actions()),
            may_search=self.may_search,
        )

    def snapshot(self) -> Json:
        given = {(each.document, each.version, each.version_id) for each in self.passages.values()}
        return self.found.snapshot() | {
            "given": [
                {"document": document, "version": version, "version_id": version_id}
                for document, version, version_id in sorted(given)
            ],
            **({"second_search": self._second.snapshot()} if self._second else {}),
        }

    def _possible_actions(self) -> Iterator[str]:
        facts = self.case.facts
        for kind in APPROVABLE_KINDS[1:]:
            fits = any(not ruled_out(kind, order, facts.deeds) for order in facts.orders)
            if fits or (kind == "compensate" and facts.coupons):
                yield kind
