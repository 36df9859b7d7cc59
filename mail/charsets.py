"""Bytes to text."""

import re

from bs4.dammit import UnicodeDammit

# ISO-2022-JP is 7-bit and reads ASCII unchanged, so it has to come before UTF-8.
_UNLABELLED = ["iso2022_jp_ext", "utf-8", "gb2312"]
# What a label means in practice: clients write the Windows superset of the charset they name.
_CODECS = {
    label: codecs
    for labels, codecs in {
        "usascii ascii utf8 unknown8bit xunknown default punycode idna": _UNLABELLED,
        "gb2312 gbk xgbk cp936 euccn gb231280": ["gb18030"],
        "big5 xxbig5": ["cp950", "big5hkscs"],
        "shiftjis sjis xsjis windows31j": ["cp932"],
        "iso2022jp": ["iso2022_jp_ext", "iso2022_jp_2004"],
        "euckr ksc56011987": ["cp949"],
        "tis620 windows874": ["cp874"],
        "iso88598i": ["iso8859_8"],
        "unicode11utf7": ["utf-7"],
        "iso88591 latin1 windows1252": ["utf-8", "cp1252"],
    }.items()
    for label in labels.split()
}
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff]")


def to_text(data: bytes, label: str | None = None, *, html: bool = False) -> str:
    """Decode, with plain line ends and without the characters that PostgreSQL refuses."""
    if not data:
        return ""
    name = re.sub("[^a-z0-9]", "", (label or "ascii").lower())
    codecs = _CODECS.get(name, [label or "", *_UNLABELLED])
    text = UnicodeDammit(data, codecs, is_html=html).unicode_markup or ""
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"))


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)
