"""The embedder and the reranker: small multilingual models that run on the CPU."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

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


class _Transformer:
    """An XLM-RoBERTa model on CTranslate2, which queues the calls of concurrent threads."""

    def __init__(self, name: str) -> None:
        folder = prepared_model(name)
        import ctranslate2

        self.name, self._folder = name, folder
        self._head = dict(np.load(folder / "head.npz"))
        self._tokenizer = _tokenizer((folder / "sentencepiece.bpe.model").read_bytes())
        self._model = ctranslate2.Encoder(
            str(folder),
            compute_type="int8",
            inter_threads=settings.ENCODER_THREADS,
            intra_threads=1,
        )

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


class Encoder(_Transformer):
    def encode(self, texts: Sequence[str]) -> Floats:
        """One unit vector for each text."""
        return unit(self._pooled([[START, *self._tokens(t, MAX_TOKENS - 2), END] for t in texts]))

    def encode_examples(self, texts: Sequence[str]) -> Floats:
        """The same for many texts that ship with Signoff, kept beside the model for next time."""
        kept = self._folder / f"examples-{sha256(repr(texts).encode()).hexdigest()[:16]}.npy"
        if kept.exists():
            return np.asarray(np.load(kept))
        vectors = self.encode(texts)
        # The models' folder may be read-only.
        with suppress(OSError), NamedTemporaryFile(dir=self._folder, delete=False) as written:
            np.save(written, vectors)
            written.flush()
            Path(written.name).chmod(0o644)
            Path(written.name).replace(kept)
        return vectors


class Reranker(_Transformer):
    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each question and passage, the log-odds that the passage answers it."""
        rows = []
        for question, passage in pairs:
            asked = [START, *self._tokens(question, MAX_TOKENS // 4), END, END]
            rows.append([*asked, *self._tokens(passage, MAX_TOKENS - len(asked) - 1), END])
        head = self._head
        hidden = np.tanh(self._pooled(rows) @ head["dense.weight"].T + head["dense.bias"])
        return (hidden @ head["out_proj.weight"].T + head["out_proj.bias"])[:, 0]


@once
def _backlog_threads() -> ThreadPoolExecutor:
    """Shared by all patient work, so that a person's text never queues behind a whole backlog."""
    return ThreadPoolExecutor(settings.ENCODER_THREADS)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def encoder(name: str = "") -> Encoder:
    """The named embedder, or the configured one. Raises ModelMissing if it cannot be had."""
    with _loading:
        return _load(Encoder, name or settings.EMBEDDING_MODEL)


def reranker() -> Reranker:
    with _loading:
        return _load(Reranker, settings.RERANKER_MODEL)


@cache
def _load(kind: type[_Transformer], name: str) -> Any:
    return kind(name)


@cache
def _tokenizer(model: bytes) -> "SentencePieceProcessor":
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model)
