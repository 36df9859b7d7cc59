"""What a message wants and which wants a passage answers, guessed from labelled examples."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import exp
from pathlib import Path
from typing import Any

import yaml

from ai_runs.drafting.case import Json
from ai_runs.providers.order_status import NOT_SHIPPED, UNDER_WAY
from checks.support import sentences_of
from core.encoders.labelling import Labeller
from core.encoders.local import Encoder, encoder
from core.once import once

CLEAR_SCORE = 0.25
THANKS_SCORE = 0.45
REQUEST_SCORE = 0.3  # beside thanks
# An intent that trails the best by this much is about a third as likely.
DOUBT = 0.06
SENTENCE_WEIGHT = 0.8
MAX_SENTENCES = 10
# Somebody who sells has to say who they are and what they offer.
MIN_PITCH_BYTES = 100
# What the record adds to or takes from an intent.
RECORD_WEIGHT = 0.15
BEFORE_DELIVERY = ("where", "stalled", "address", "cancel")
AFTER_DELIVERY = (
    *("not_received", "return", "refund_status", "exchange"),
    *("wrong_item", "damaged", "fault"),
)
NOT_FROM_CUSTOMERS = ("sales_pitch", "supplier")


@dataclass(frozen=True)
class Intent:
    scores: Mapping[str, float]  # of every intent that it might be

    @property
    def name(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def score(self) -> float:
        return self.scores[self.name]

    def lead_of(self, names: Collection[str]) -> float:
        """By how much the best of these intents beats all others."""
        own = max(score for name, score in self.scores.items() if name in names)
        return own - max(score for name, score in self.scores.items() if name not in names)

    @property
    def category(self) -> str:
        return str(_examples("intents")[self.name]["category"])

    @property
    def is_clear(self) -> bool:
        return self.score >= CLEAR_SCORE

    @property
    def needs_no_reply(self) -> bool:
        return self.name in ("thanks", *NOT_FROM_CUSTOMERS)

    @property
    def has_its_own_policy(self) -> bool:
        """As a return has. A general question may be about anything."""
        known = " ".join(_examples("passages")).split()
        return self.is_clear and self.name != "faq" and self.name in known

    def fit(self, passage: str) -> float:
        """From 0 to about 1: how far a passage, under its headings, is of a kind that answers."""
        odds = {name: exp(score / DOUBT) for name, score in self.scores.items()}
        answered = _answered(encoder(), passage)
        return sum(odds[name] * max(answered[name], 0) for name in answered) / sum(odds.values())


def read_intent(subject: str, message: str, orders: Sequence[Json]) -> Intent:
    """`orders` are the sender's, as a model is shown them."""
    alone, titled = _of_messages(encoder()).scores([message, f"{subject}\n{message}"])
    scores = {name: (alone[name] + titled[name]) / 2 for name in alone}
    # Thanks are judged without the subject, which is still that of the question.
    asks = {"?", "？"} & set(message) or sorted(alone.values())[-2] >= REQUEST_SCORE
    is_thanks = alone["thanks"] >= THANKS_SCORE and not asks
    scores["thanks"] = 1 if is_thanks else -1
    under_way = [order.get("state") in UNDER_WAY for order in orders if "state" in order]
    shifts = [
        (["where"], any(under_way)),
        (["stalled"], any(under_way) * 2 / 3),
        (["address", "cancel"], any(order.get("state") == NOT_SHIPPED for order in orders)),
        (AFTER_DELIVERY, -bool(under_way and all(under_way))),
        (BEFORE_DELIVERY, -bool(under_way and not any(under_way))),
        (NOT_FROM_CUSTOMERS, -10 * bool(orders)),
        (NOT_FROM_CUSTOMERS, -(len(message.encode(errors="replace")) < MIN_PITCH_BYTES)),
    ]
    for names, shift in shifts:
        for name in names:
            scores[name] += RECORD_WEIGHT * shift
    return Intent(scores)


def warm_up() -> None:
    _of_messages(encoder())
    _of_passages(encoder())


@lru_cache(maxsize=2000)
def _answered(model: Encoder, passage: str) -> Mapping[str, float]:
    """One passage may settle several matters, a sentence each."""
    sentences = [each.text for each in sentences_of(passage)][:MAX_SENTENCES]
    whole, *parts = _of_passages(model).scores([passage, *sentences])
    return {
        name: max([score, *(SENTENCE_WEIGHT * part[name] for part in parts)])
        for name, score in whole.items()
    }


@once
def _of_messages(model: Encoder) -> Labeller:
    known = dict(_examples("intents"))
    things = [(text, ()) for text in known.pop("things")]
    labelled = [(text, [name]) for name, each in known.items() for text in each["examples"]]
    return Labeller(model, [*labelled, *things])


@once
def _of_passages(model: Encoder) -> Labeller:
    things = [(text, ()) for text in _examples("intents")["things"]]
    labelled = [
        (text.replace(" | ", "\n"), names.split())
        for names, texts in _examples("passages").items()
        for text in texts
    ]
    return Labeller(model, [*labelled, *things])


@once
def _examples(name: str) -> dict[str, Any]:
    return dict(yaml.load(Path(__file__).with_name(f"{name}.yaml").read_bytes(), yaml.CSafeLoader))
