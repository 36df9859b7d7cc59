"""The tickets and words that each round uses: the same for both products, and never twice."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from benchmarks.data.corpus import WORDS, Story, story, teams_of, vocabulary

MIN_TICKETS = 2000
TEAMS_SEEN = teams_of(0)
RARE, MIDDLING = range(WORDS // 2, WORDS), range(2000, 3000)
COMMON_WORDS = ["refund", "退货"]
# Above every loaded number, and different in each run, because large data is used in place.
_FIRST_NEW = 10**7 + secrets.randbelow(8000) * 10**5
_new_numbers = count(_FIRST_NEW)


def new_story() -> Story:
    return replace(story(next(_new_numbers)), team=TEAMS_SEEN[0])


def loaded(tickets: int, *, closed: bool) -> Iterator[Story]:
    """Tickets that the first agent sees, scattered over the year."""
    for step in range(tickets):
        each = story((_FIRST_NEW + step * 7919) % tickets)
        if each.team in TEAMS_SEEN and (each.stage(tickets) == "closed") == closed:
            yield each


def words_ranked(ranks: range, tickets: int) -> Iterator[tuple[str, int]]:
    """A word of this frequency rank, and a ticket whose question has it."""
    wanted = {vocabulary(chinese)[rank] for chinese in (False, True) for rank in ranks}
    for each in loaded(tickets, closed=True):
        text = each.question.lower().replace(".", "")
        words = text.split() if text.isascii() else [text[at : at + 2] for at in range(len(text))]
        if found := [word for word in words if word in wanted]:
            yield found[0], each.number


def all_say(numbers: list[int], words: str, tickets: int, teams: list[int] = TEAMS_SEEN) -> bool:
    """Whether each of these tickets has the words, and is one that the searcher may see."""
    for each in map(story, numbers):
        text = f"{each.subject} {each.question} {each.reply} {each.answer}".lower()
        if each.number < tickets and each.team not in teams:
            return False
        if not all(word in text for word in words.split()):
            return False
    return True


def rounds_for(tickets: int, wanted: int) -> int:
    """Each round uses up waiting drafts, and small data has few."""
    return min(wanted, tickets // 150)
