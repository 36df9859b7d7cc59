"""Counts that can be added across days and teams, including what a median needs."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from itertools import accumulate

Counts = dict[str, float]
# Each bucket is a tenth wider than the one before, so a median is right to within 5%.
BUCKET_RATIO = 1.1


class Tally:
    """Sections of named rows of counts, such as tally["category"]["refund"]["edited"]."""

    def __init__(self) -> None:
        self.sections: dict[str, dict[str, Counts]] = defaultdict(dict)

    def __getitem__(self, section: str) -> dict[str, Counts]:
        return self.sections.get(section, {})

    def add(self, section: str, row: object, column: str, amount: float = 1) -> None:
        counts = self.sections[section].setdefault(str(row), {})
        counts[column] = counts.get(column, 0) + amount

    def add_seconds(self, section: str, row: object, seconds: float) -> None:
        self.add(section, row, str(round(math.log(max(seconds, 0.1), BUCKET_RATIO))))

    def merge(self, sections: Mapping[str, Mapping[str, Counts]]) -> None:
        for section, rows in sections.items():
            own = self.sections[section]
            for row, counts in rows.items():
                summed = own.setdefault(row, {})
                for column, amount in counts.items():
                    summed[column] = summed.get(column, 0) + amount


def median_seconds(buckets: Counts) -> float | None:
    """Of an even number of times, it lies halfway between the middle two."""
    order = sorted(buckets, key=int)
    if not (so_far := list(accumulate(buckets[bucket] for bucket in order))):
        return None
    middle = (find(so_far, so_far[-1] / 2) for find in (bisect_left, bisect_right))
    return sum(BUCKET_RATIO ** int(order[at]) for at in middle) / 2
