"""Search terms for English and Chinese, made here because PostgreSQL cannot segment Chinese."""

import re
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

from core.text.folding import HAN, fold

MAX_TERM_LENGTH = 64

_CJK = f"{HAN}\u3040-\u30ff\uac00-\ud7af\U00020000-\U0002ffff"
_WORD = rf"[^\W_{_CJK}]+"
_TOKEN = re.compile(rf"([{_CJK}]+)|({_WORD}(?:[-_]{_WORD})*)(?:'s\b)?")
_PART = re.compile(r"\d+|[^\W\d_]+")


def search_terms(text: str) -> list[str]:
    """Word stems and Chinese character pairs, in order and with repeats.

    A code gives its parts and its joined form, so that "SO-1001" and "so1001" find each other.
    """
    terms: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        if run:
            terms += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
        else:
            parts = _PART.findall(word)
            terms += [_stem(part[:MAX_TERM_LENGTH]) for part in parts]
            if is_code(joined := "".join(parts)):
                terms.append(joined[:MAX_TERM_LENGTH])
    return terms


def is_code(term: str) -> bool:
    """Whether a term mixes letters and digits, as model numbers and error codes do."""
    return not term.isalpha() and not term.isdecimal() and term.isalnum()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer is cheap to make and cannot be shared between threads.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))
