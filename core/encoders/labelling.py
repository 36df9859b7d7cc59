"""Labelling short texts from examples, by their meaning and by their words."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np

from core.encoders.local import Encoder, Floats, unit
from core.encoders.ridge import Ridge
from core.text.terms import search_terms

PENALTY = 0.3
WORD_BUCKETS = 8192
WORD_WEIGHT = 0.7


class Labeller:
    def __init__(self, model: Encoder, examples: Sequence[tuple[str, Collection[str]]]) -> None:
        """Each example has its labels. One with none shows what doesn't matter."""
        texts = [text for text, _ in examples]
        self._model = model
        self._labels = sorted({label for _, labels in examples for label in labels})
        vectors, words = model.encode_examples(texts), _words(texts)
        self._centre = vectors.mean(axis=0)
        self._rarity = np.log(len(texts) / (words.sum(axis=0) + 1)).astype(np.float32)
        targets = [[label in labels for label in self._labels] for _, labels in examples]
        features = self._features(vectors, words)
        ridge = Ridge.fit(
            features, np.array(targets, np.float32), kernel=lambda a, b: a @ b.T, penalty=PENALTY
        )
        self._weights = features.T @ ridge.weights

    def scores(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each text and label: about 1 for one of its examples, 0 for what is unlike them."""
        rows = self._features(self._model.encode(texts), _words(texts)) @ self._weights
        return [dict(zip(self._labels, row, strict=True)) for row in rows.tolist()]

    def _features(self, vectors: Floats, words: Floats) -> Floats:
        """The embedder hears mostly which product is meant, so the words count too."""
        weighted = unit(words * self._rarity + 1e-9)
        return np.hstack([unit(vectors - self._centre), WORD_WEIGHT * weighted])


def _words(texts: Sequence[str]) -> Floats:
    """Which terms and pairs of terms each text has, hashed into columns."""
    present = np.zeros((len(texts), WORD_BUCKETS), dtype=np.float32)
    for row, terms in enumerate(list(search_terms(text)) for text in texts):
        for term in [*terms, *map(" ".join, pairwise(terms))]:
            present[row, crc32(term.encode(errors="replace")) % WORD_BUCKETS] = 1
    return present
