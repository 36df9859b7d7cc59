"""The embedder: a small multilingual model that runs on the CPU."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from core.context import origin
from core.encoders.model_cache import prepared_model
from core.once import once

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

Floats = NDArray[np.float32]

MAX_TOKENS = 512
MAX_CHARACTERS = 8 * MAX_TOKENS
START, END, UNKNOWN = 0, 2, 3

_loading = threading.Lock()


class Encoder:
    """An XLM-RoBERTa model on CTranslate2, which queues the calls of concurrent threads."""

    def __init__(self, name: str) -> None:
        folder = prepared_model(name)
        import ctranslate2

        self.name = name
        self._head = dict(np.load(folder / "head.npz"))
        self._tokenizer = _tokenizer((folder / "sentencepiece.bpe.model").read_bytes())
        self._model = ctranslate2.Encoder(
            str(folder),
            compute_type="int8",
            inter_threads=settings.ENCODER_THREADS,
            intra_threads=1,
        )

    def encode(self, texts: Sequence[str]) -> Floats:
        """One unit vector for each text."""
        return unit(self._pooled([[START, *self._tokens(t, MAX_TOKENS - 2), END] for t in texts]))

    def _tokens(self, text: str, limit: int) -> list[int]:
        text = " ".join(text[:MAX_CHARACTERS].split())
        pieces = self._tokenizer.encode(text.encode(errors="replace"))
        # XLM-RoBERTa's ids are SentencePiece's shifted by one, with "unknown" moved.
        return [piece + 1 if piece else UNKNOWN for piece in pieces[:limit]]

    def _pooled(self, rows: list[list[int]]) -> Floats:
        # One text a call: no padding is computed, and a search never waits behind a whole import.
        if origin().patient:
            pooled = list(_backlog_threads().map(self._forward, rows))
        else:
            with ThreadPoolExecutor(settings.ENCODER_THREADS) as threads:
                pooled = list(threads.map(self._forward, rows))
        return np.array(pooled, dtype=np.float32).reshape(len(rows), int(self._head["width"]))

    def _forward(self, row: list[int]) -> Floats:
        states = np.asarray(self._model.forward_batch([row]).last_hidden_state)[0]
        return np.array(states.mean(axis=0) if self._head["mean_pooling"] else states[0])


@once
def _backlog_threads() -> ThreadPoolExecutor:
    """Shared by all patient work, so that a person's text never queues behind a whole backlog."""
    return ThreadPoolExecutor(settings.ENCODER_THREADS)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def encoder(name: str = "") -> Encoder:
    """The named embedder, or the configured one. Raises ModelMissing if it cannot be had."""
    with _loading:
        return _load(name or settings.EMBEDDING_MODEL)


@cache
def _load(name: str) -> Encoder:
    return Encoder(name)


@cache
def _tokenizer(model: bytes) -> "SentencePieceProcessor":
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model)
