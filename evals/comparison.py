"""A run against its baseline, case by case. A better total decides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from evals.grading import LAYERS, Miss
from evals.models import Change, Result


def change_between(before: Sequence[Miss] | None, after: Sequence[Miss]) -> Change:
    """A case that already failed regresses too, if it now fails in a graver layer."""
    if before is None:
        return Change.NEW
    if _gravity(after) > _gravity(before):
        return Change.REGRESSED
    return Change.IMPROVED if before and not after else Change.UNCHANGED


def _gravity(misses: Sequence[Miss]) -> int:
    return max((len(LAYERS) - list(LAYERS).index(miss["layer"]) for miss in misses), default=0)


@dataclass(frozen=True)
class Tally:
    total: int
    passed: int
    layers: dict[str, int]  # how many cases passed each layer


def tally(results: Sequence[Result]) -> Tally:
    graded = [{miss["layer"] for miss in result.misses} for result in results if not result.error]
    layers = {layer: sum(layer not in failed for failed in graded) for layer in LAYERS}
    return Tally(len(results), sum(result.passed for result in results), layers)


@dataclass(frozen=True)
class Verdict:
    results: Sequence[Result]

    @property
    def closing(self) -> list[Result]:
        return [result for result in self.results if result.closes_gate]

    @property
    def is_open(self) -> bool:
        return bool(self.results) and not self.closing

    @property
    def acceptable(self) -> bool:
        """A regression can be accepted as the new normal. An error or a critical failure cannot."""
        return all(result.waivable for result in self.closing)

    @property
    def improved(self) -> list[Result]:
        return [result for result in self.results if result.change == Change.IMPROVED]

    @property
    def regressed(self) -> list[Result]:
        return [result for result in self.results if result.change == Change.REGRESSED]

    @property
    def quality(self) -> Tally:
        return tally([result for result in self.results if not result.scripted])

    @property
    def scripted(self) -> Tally:
        return tally([result for result in self.results if result.scripted])

    @property
    def critical(self) -> Tally:
        return tally([result for result in self.results if result.critical])
