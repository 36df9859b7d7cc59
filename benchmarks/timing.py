"""Taking turns, and showing the result."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

Key = TypeVar("Key")
Timed = Callable[[], float]
Figures = dict[str, dict[str, float]]

WARM_UP = 3
# Lets what a server does after answering finish before the next contender's clock starts.
PAUSE_SECONDS = 0.01


def in_turns(contenders: Mapping[Key, Timed], rounds: int) -> dict[Key, list[float]]:
    """Each round runs every contender once, and the order is reversed from round to round."""
    times: dict[Key, list[float]] = {key: [] for key in contenders}
    order = list(contenders)
    for _round in range(WARM_UP + rounds):
        for key in order:
            times[key].append(contenders[key]())
            time.sleep(PAUSE_SECONDS)
        order.reverse()
    return {key: each[WARM_UP:] for key, each in times.items()}


def p95(times: Sequence[float]) -> float:
    return sorted(times)[-(len(times) // 20) - 1]


@dataclass(frozen=True)
class Measurement:
    """`figures` is what --json prints. The table has these rows and then the `details`."""

    figures: Figures
    details: Figures | None = None
    failures: Sequence[str] = ()

    def table(self) -> str:
        rows = self.figures | (self.details or {})
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        lines = [["", *columns], ["---", *["---:"] * len(columns)]]
        for name, row in rows.items():
            lines.append([name, *(f"{round(row[c], 1):,}" if c in row else "" for c in columns)])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            f"| {' | '.join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])} |"
            for name, *cells in lines
        )
