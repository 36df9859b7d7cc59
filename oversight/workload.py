"""The part of a report that is about the team's work, and not about its drafts."""

from collections.abc import Mapping
from dataclasses import dataclass

from accounts.models import User
from delivery.models import Rating
from oversight.tally import Counts, Tally
from oversight.work import NOBODY


@dataclass(frozen=True)
class Agent:
    """`open` and `overdue` are as of now. With no `user_id`, they are the unassigned tickets."""

    user_id: int | None
    name: str
    open: int = 0
    overdue: int = 0
    answered: int = 0
    solved: int = 0


@dataclass(frozen=True)
class Deadlines:
    target: str
    met: int = 0
    missed: int = 0


@dataclass(frozen=True)
class Ratings:
    origin: str
    asked: int = 0
    good: int = 0
    bad: int = 0


def agents(total: Tally, today: Tally, people: Mapping[int, User]) -> list[Agent]:
    rows = []
    for key in {*total["agents"], *today["now"]}:
        counts = _whole(total["agents"].get(key, {}) | today["now"].get(key, {}))
        user = None if key == NOBODY else people[int(key)]
        rows.append(Agent(user.pk if user else None, str(user or ""), **counts))
    return sorted(rows, key=lambda each: (each.user_id is None, -each.answered, each.name))


def deadlines(total: Tally) -> list[Deadlines]:
    targets = ("first_reply", "next_reply")
    return [Deadlines(each, **_whole(total["deadlines"].get(each, {}))) for each in targets]


def ratings(total: Tally) -> list[Ratings]:
    origins = Rating.Origin.values
    return [Ratings(each, **_whole(total["ratings"].get(each, {}))) for each in origins]


def by_tag(total: Tally) -> dict[str, int]:
    tags = _whole(total["tags"].get("", {}))
    return dict(sorted(tags.items(), key=lambda row: (-row[1], row[0])))


def by_hour(total: Tally) -> list[int]:
    return [int(total["hours"].get("", {}).get(str(hour), 0)) for hour in range(24)]


def _whole(counts: Counts) -> dict[str, int]:
    return {name: int(count) for name, count in counts.items()}
