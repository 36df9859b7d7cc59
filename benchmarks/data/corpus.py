"""The text of ticket number N: the same in every process, for either product."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import accumulate, product
from pathlib import Path

import yaml

DEMO = Path(__file__).resolve().parents[2] / "fixtures" / "demo"
TOPICS: list[dict[str, str]] = yaml.safe_load((DEMO / "history.yaml").read_text())["answered"]
POLICIES = sorted((DEMO / "policies").glob("*.md"))
WORDS = 200_000
PASSWORD = "only-for-benchmarks"
TEAMS, AGENTS = 10, 50
SMALL_TEAM = TEAMS - 1
# The first agent's three teams have a tenth of the tickets each, and the last team a thousandth.
_TEAM_SHARES = list(accumulate([100] * 3 + [116.5] * 6 + [1]))
_ZIPF = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))


def teams_of(agent: int) -> list[int]:
    return [(agent + step) % SMALL_TEAM for step in range(3)]


_STAFF = [[each for each in range(AGENTS) if team in teams_of(each)] for team in range(SMALL_TEAM)]


def mailbox(team: int) -> str:
    return f"team{team}@shop.test"


def order_number(number: int) -> str:
    return f"SO{number:09}"


def numbers_in(text: str) -> list[int]:
    """The tickets that a page shows, by the order number in each subject."""
    return list(dict.fromkeys(map(int, re.findall(r"\bSO(\d{9})\b", text))))


@cache
def vocabulary(chinese: bool) -> list[str]:
    """Most frequent first: the words of the demo's policies, then a long tail of made-up ones."""
    text = " ".join(path.read_text() for path in POLICIES)
    real = re.findall("[\u4e00-\u9fff]{2}" if chinese else "[a-z]{2,}", text.lower())
    if chinese:
        common = bytes(b for pair in product(range(176, 215), range(161, 255)) for b in pair)
        parts = [list(common.decode("gb2312"))] * 2
    else:
        parts = [["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]] * 3 + [["k", "x"]]
    words = dict.fromkeys(word for word, _count in Counter(real).most_common())
    dice = random.Random(0)
    while len(words) < WORDS:
        words["".join(map(dice.choice, parts))] = None
    return list(words)


@dataclass(frozen=True)
class Story:
    """A customer's question, an agent's reply and the customer's answer to that."""

    number: int
    topic: int
    team: int
    agent: int
    name: str
    email: str
    subject: str
    question: str
    reply: str
    answer: str
    minutes_to_reply: float

    def stage(self, tickets: int) -> str:
        """A tenth are open: every other one of the newest fifth. Half of those are unassigned."""
        if self.number < tickets * 0.8 or self.number % 2:
            return "closed"
        return "assigned" if self.number % 4 else "unassigned"

    def moments(self, tickets: int, now: datetime) -> list[datetime]:
        """When it arrived, was replied to, was answered and was closed."""
        arrived = now - timedelta(hours=3, days=365 * (1 - self.number / tickets))
        minutes = self.minutes_to_reply
        return [arrived + timedelta(minutes=m) for m in (0, minutes, minutes + 30, minutes + 50)]

    def mail(self, *, to: str, replying_to: str = "") -> bytes:
        headers = [f"From: {self.name} <{self.email}>", f"To: {to}"]
        if replying_to:
            headers += [f"Subject: Re: {self.subject}", f"Message-ID: <{self.number}.2@mail.test>"]
            headers += [f"In-Reply-To: <{replying_to}>", f"References: <{replying_to}>"]
            body = f"{self.answer}\r\n\r\nOn Monday, {to} wrote:\r\n> {self.reply}"
        else:
            headers += [f"Subject: {self.subject}", f"Message-ID: <{self.number}.1@mail.test>"]
            body = self.question
        headers += ["MIME-Version: 1.0", "Content-Type: text/plain; charset=utf-8"]
        return "\r\n".join([*headers, "Content-Transfer-Encoding: 8bit", "", body, ""]).encode()


def story(number: int) -> Story:
    dice = random.Random(number)
    topic = dice.randrange(len(TOPICS))
    chinese = not TOPICS[topic]["body"].isascii()
    space, stop = ("", "。") if chinese else (" ", ". ")

    def prose(typical: int) -> str:
        count = min(int(typical * dice.lognormvariate(0, 0.6)) + 3, 400)
        words = dice.choices(vocabulary(chinese), cum_weights=_ZIPF, k=count)
        sentences = (space.join(words[at : at + 11]).capitalize() for at in range(0, count, 11))
        return (stop.join(sentences) + stop).strip()

    team = dice.choices(range(TEAMS), cum_weights=_TEAM_SHARES)[0]
    # Every fourth ticket is from someone who has written before.
    customer = dice.randrange(number + 1) if number % 4 == 3 else number
    given, family = (vocabulary(False)[5000 + customer % prime] for prime in (1999, 30_011))
    return Story(
        number=number,
        topic=topic,
        team=team,
        agent=AGENTS if team == SMALL_TEAM else dice.choice(_STAFF[team]),
        name=f"{given} {family}".title(),
        email=f"{given}.{family}{customer}@mail{customer % 7}.test",
        subject=f"{TOPICS[topic]['subject']} {order_number(number)}",
        question=f"{TOPICS[topic]['body']} {prose(28)}",
        reply=prose(35),
        answer=prose(10),
        minutes_to_reply=min(dice.lognormvariate(3, 0.8), 120) + 2,
    )
