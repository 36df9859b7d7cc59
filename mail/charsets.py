"""Bytes to text."""

import codecs
import re

from bs4.dammit import UnicodeDammit

# ISO-2022-JP is 7-bit and reads ASCII unchanged, so it has to come before UTF-8.
_UNLABELLED = ["cp50221", "utf-8", "gb2312"]
_WESTERN = ["utf-8", "cp1252"]
# What a label means in practice: clients write the Windows superset of the charset they name.
_CODECS = {
    label: meant
    for labels, meant in {
        "usascii ascii utf8 unknown8bit xunknown default punycode idna": _UNLABELLED,
        "gb2312 gbk xgbk cp936 euccn gb231280": ["gb18030"],
        "big5 xxbig5": ["cp950", "big5hkscs"],
        "shiftjis sjis xsjis windows31j": ["cp932"],
        "iso2022jp csiso2022jp cp50220 cp50221": ["cp50221", "iso2022_jp_2004"],
        "euckr ksc56011987": ["cp949"],
        "tis620 windows874": ["cp874"],
        "iso88598i": ["iso8859_8"],
        "unicode11utf7": ["utf-7"],
        "iso88591 latin1 windows1252 cp1252": _WESTERN,
    }.items()
    for label in labels.split()
}
# Bytes that belie a label. Two-byte UTF-8 does not: 谢谢 in GBK is also valid UTF-8.
_THREE_BYTE_UTF8 = re.compile(rb"[\xe2-\xef][\x80-\xbf]{2}")
_DOUBLE_BYTE_WORD = re.compile(
    rb"([\x82\x83\xa4-\xf7][\xa1-\xfe])(?!\1)[\x82\x83\xa4-\xf7][\xa1-\xfe]"
)
MIN_WHOLE_FOR_EACH_DAMAGED = 3
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff]")


def to_text(data: bytes, label: str | None = None, *, html: bool = False) -> str:
    """Decode, with plain line ends and without the characters that PostgreSQL refuses."""
    if not data:
        return ""
    # HTML repeats its label inside, so that one counts only where the part has none.
    likely = _codecs_for(data, label)
    if "utf-8" not in likely or not _is_mostly_whole(text := data.decode(errors="replace")):
        text = UnicodeDammit(data, likely, is_html=html and not label).unicode_markup or ""
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"))


def _is_mostly_whole(text: str) -> bool:
    """UTF-8 with a damaged byte or two, which any other charset would garble throughout."""
    if not (damaged := text.count("\ufffd")):
        return False
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return beyond_ascii > MIN_WHOLE_FOR_EACH_DAMAGED * damaged


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def _codecs_for(data: bytes, label: str | None) -> list[str]:
    name = re.sub("[^a-z0-9]", "", (label or "ascii").lower())
    meant = _CODECS.get(name, [label or "", *_UNLABELLED])
    if meant is _WESTERN and _DOUBLE_BYTE_WORD.search(data):
        return _UNLABELLED
    return (
        ["utf-8", *meant] if meant is not _UNLABELLED and _THREE_BYTE_UTF8.search(data) else meant
    )


def _vendor_character(error: UnicodeError) -> tuple[str, int]:
    """㈱, ① or 髙: Windows puts them in unused JIS rows, which Python knows only in Shift JIS."""
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.end]
    if len(pair) != 2 or not all(0x21 <= byte <= 0x7E for byte in pair):
        raise error
    lead, trail = divmod((pair[0] - 0x21) * 94 + pair[1] - 0x21, 188)
    shifted = bytes([lead + (0x81 if lead < 31 else 0xC1), trail + (0x40 if trail < 63 else 0x41)])
    return shifted.decode("cp932", "replace")[0], error.end


_JIS = codecs.lookup("iso2022_jp_ext")
_WINDOWS_JIS = codecs.CodecInfo(
    _JIS.encode, lambda data, errors="": _JIS.decode(data, "cp50221"), name="cp50221"
)
codecs.register_error("cp50221", _vendor_character)
codecs.register({"cp50221": _WINDOWS_JIS}.get)
