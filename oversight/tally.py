"""Counts that can be added across days and teams, including what a median needs."""

import math
from collections import defaultdict
from collections.abc import Mapping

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
    left = sum(buckets.values()) / 2
    for bucket in sorted(buckets, key=int):
        left -= buckets[bucket]
        if left <= 0:
            return BUCKET_RATIO ** int(bucket)
    return None
