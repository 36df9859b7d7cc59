"""Versions of one text, such as plain and HTML, which should say the same and sometimes don't."""

import re

from core.text.folding import HAN

# Converters differ in a few words: a picture's name, a list's numbers.
_MAX_NEW_SHARE = 0.05
_MIN_NEW_WORDS = 2
_LINK = re.compile(r"https?://\S+")
_WORD = re.compile(rf"[{HAN}\u3041-\u30fa]|[^\W_{HAN}\u3041-\u30fa]+")
_SEE_THE_HTML = re.compile(r"\bhtml\b|in (a|your) browser", re.I | re.A)


def best_of(alternatives: list[str]) -> str:
    """The plain version, unless the richest one says more."""
    plain, *others = [text for text in alternatives if text.strip()] or [""]
    if not others:
        return plain
    if len(plain) < 200 and _SEE_THE_HTML.search(plain) and not _SEE_THE_HTML.search(others[-1]):
        return others[-1]
    return with_additions(plain, others[-1])


def with_additions(text: str, other: str) -> str:
    """Whichever holds the other's words. If each has words of its own, both."""
    words, other_words = _words(text), _words(other)
    if words and not _adds_to(other_words, words):
        return text
    return f"{text.rstrip()}\n\n{other}" if _adds_to(words, other_words) else other or text


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_LINK.sub("", text).casefold()))


def _adds_to(words: set[str], known: set[str]) -> bool:
    return len(words - known) >= max(_MIN_NEW_WORDS, _MAX_NEW_SHARE * len(words))
