"""What a message wants, guessed from labelled examples and the state of its sender's orders."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import yaml

from ai_runs.drafting.case import Json
from ai_runs.providers.order_status import UNDER_WAY
from core.encoders.local import Encoder, Floats, encoder, unit
from core.encoders.ridge import Ridge
from core.once import once
from core.text.terms import search_terms

PENALTY = 0.3
WORD_BUCKETS = 8192
WORD_WEIGHT = 0.7
CLEAR_SCORE = 0.3
TOPIC_SCORE = 0.2
THANKS_SCORE = 0.45
# Somebody who sells has to say who they are and what they offer.
MIN_PITCH_BYTES = 100
# What the record adds to or takes from an intent.
RECORD_WEIGHT = 0.15
BEFORE_DELIVERY = ("where", "stalled", "address", "cancel")
AFTER_DELIVERY = ("not_received", "return", "exchange", "wrong_item", "damaged", "fault")
NOT_FROM_CUSTOMERS = ("sales_pitch", "supplier")


@dataclass(frozen=True)
class Intent:
    name: str
    category: str
    topic: Sequence[str]  # as a policy would head it, in English and in Chinese
    score: float  # about 1 for one of the examples, and 0 for what is unlike them

    @property
    def is_clear(self) -> bool:
        return self.score >= CLEAR_SCORE

    @property
    def needs_no_reply(self) -> bool:
        return self.name in ("thanks", *NOT_FROM_CUSTOMERS)


@dataclass(frozen=True)
class _Classifier:
    intents: dict[str, Any]
    centre: Floats
    rarity: Floats

    def features(self, texts: Sequence[str], vectors: Floats) -> Floats:
        """The embedder hears mostly which product is meant, so the words count too."""
        words = unit(_words(texts) * self.rarity + 1e-9)
        return np.hstack([unit(vectors - self.centre), WORD_WEIGHT * words])


def read_intent(subject: str, message: str, orders: Sequence[Json]) -> Intent:
    """`orders` are the sender's, as a model is shown them."""
    classifier, ridge = _fitted(encoder())
    texts = [message, f"{subject}\n{message}"]
    alone, titled = ridge.scores(classifier.features(texts, encoder().encode(texts)))
    scores = dict(zip(classifier.intents, ((alone + titled) / 2).tolist(), strict=True))
    # Thanks are judged without the subject, which is still that of the question.
    thanks = float(alone[list(scores).index("thanks")])
    is_thanks = thanks >= THANKS_SCORE and not {"?", "？"} & set(message)
    scores["thanks"] = 1 if is_thanks else -1
    under_way = [order.get("state") in UNDER_WAY for order in orders if "state" in order]
    shifts = [
        (["where"], any(under_way)),
        (["stalled"], any(under_way) * 2 / 3),
        (AFTER_DELIVERY, -bool(under_way and all(under_way))),
        (BEFORE_DELIVERY, -bool(under_way and not any(under_way))),
        (NOT_FROM_CUSTOMERS, -10 * bool(orders)),
        (NOT_FROM_CUSTOMERS, -(len(message.encode(errors="replace")) < MIN_PITCH_BYTES)),
    ]
    for names, shift in shifts:
        for name in names:
            scores[name] += RECORD_WEIGHT * shift
    name = max(scores, key=scores.__getitem__)
    known = classifier.intents[name]
    return Intent(name, known["category"], known.get("topic", ()), scores[name])


def topic_scores(intent: Intent, passages: Sequence[str]) -> Floats:
    """How much nearer to the intent's topic each passage is than the others. Zeros if in doubt."""
    if not intent.topic or intent.score < TOPIC_SCORE:
        return np.zeros(len(passages), dtype=np.float32)
    vectors = encoder().encode([*intent.topic, *passages])
    likeness = (vectors[len(intent.topic) :] @ vectors[: len(intent.topic)].T).max(axis=1)
    return np.asarray(likeness - likeness.mean())


@once
def _fitted(model: Encoder) -> tuple[_Classifier, Ridge]:
    known = yaml.safe_load(Path(__file__).with_name("intents.yaml").read_bytes())
    things = known.pop("things")
    examples = [each["examples"] for each in known.values()]
    texts = [*(text for texts in examples for text in texts), *things]
    labels = np.repeat(np.eye(len(known)), list(map(len, examples)), axis=0)
    targets = np.vstack([labels, np.zeros((len(things), len(known)))]).astype(np.float32)
    vectors, words = model.encode(texts), _words(texts)
    rarity = np.log(len(texts) / (words.sum(axis=0) + 1)).astype(np.float32)
    classifier = _Classifier(known, vectors.mean(axis=0), rarity)
    features = classifier.features(texts, vectors)
    return classifier, Ridge.fit(features, targets, kernel=lambda a, b: a @ b.T, penalty=PENALTY)


def _words(texts: Sequence[str]) -> Floats:
    """Which terms and pairs of terms each text has, hashed into columns."""
    present = np.zeros((len(texts), WORD_BUCKETS), dtype=np.float32)
    for row, terms in enumerate(list(search_terms(text)) for text in texts):
        for term in [*terms, *map(" ".join, pairwise(terms))]:
            present[row, crc32(term.encode(errors="replace")) % WORD_BUCKETS] = 1
    return present
