"""One spelling for text that is compared."""

import re
import unicodedata
from functools import cache

import opencc

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
HAN_CHARACTER = re.compile(f"[{HAN}]")

_PLAIN = {
    **dict.fromkeys("‘’‚‛′ʼ´", "'"),
    **dict.fromkeys("“”„‟″«»「」『』", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    "〜": "~",
}


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


class _Folding(dict[int, str]):
    """A table for str.translate that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        narrow = unicodedata.normalize("NFKC", char)
        folded = _PLAIN.get(char) or (narrow if len(narrow) == 1 else char).lower()[0]
        if HAN_CHARACTER.match(folded):
            folded = _simplifier().convert(folded)[0]
        folded = _PLAIN.get(folded, folded)
        if code < 0x20000:  # Keeps the table small whatever is sent.
            self[code] = folded
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case, half width, plain quotes and Simplified Chinese, with offsets unchanged."""
    return text.translate(_FOLDING)
