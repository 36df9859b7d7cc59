"""The text and files that Outlook wraps in winmail.dat (MS-OXTNEF). A damaged end is left out."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from compressed_rtf import decompress
from striprtf.striprtf import rtf_to_text

from mail.charsets import storable, to_text
from mail.html import html_to_text

SIGNATURE = b"\x78\x9f\x3e\x22"
MAX_ATTRIBUTES = 5_000
MAX_PROPERTY_VALUES = 400  # in one list
MAX_RTF_BYTES = 500_000

# Attributes, and then properties, which are attributes' own lists of values.
_BODY, _DATA, _TITLE = 0x800C, 0x800F, 0x8010
_NEXT_FILE, _OF_MAIL, _OF_FILE, _CODE_PAGE = 0x9002, 0x9003, 0x9005, 0x9007
_PLAIN, _RTF, _HTML, _HTML_CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE
_FILE_DATA, _SHORT_NAME, _LONG_NAME = 0x3701, 0x3704, 0x3707
_OBJECT, _UNICODE, _MANY = 0x0D, 0x1F, 0x1000
_SIZED = (_OBJECT, 0x1E, _UNICODE, 0x102)
_WIDTHS = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}
_FONT = re.compile(r"(\\f\d{1,5})(?:\\[a-z]{1,12} ?){0,3}(\\fcharset\d{1,3})")

Properties = dict[int, tuple[int, bytes]]


def text_of(data: bytes, *, limit: int) -> str:
    attributes = dict(_attributes(data))
    charset = _code_page(attributes.get(_CODE_PAGE))
    found = _properties(attributes.get(_OF_MAIL, b""))
    if _HTML in found:
        label = _code_page(found.get(_HTML_CODE_PAGE, (0, None))[1])
        return html_to_text(_string(found, _HTML, label, limit))
    plain = _string(found, _PLAIN, charset, limit) or to_text(attributes.get(_BODY, b""), charset)
    return (plain or (_rtf_text(found[_RTF][1]) if _RTF in found else ""))[:limit]


def files_in(data: bytes) -> list[tuple[str, bytes]]:
    charset, number = None, 0
    names: dict[int, str] = {}
    contents: dict[int, bytes] = {}
    for attribute, value in _attributes(data):
        if attribute == _CODE_PAGE:
            charset = _code_page(value)
        elif attribute == _NEXT_FILE:
            number += 1
        elif attribute == _DATA:
            contents[number] = value
        elif attribute == _TITLE:
            names.setdefault(number, to_text(value[:1000], charset))
        elif attribute == _OF_FILE:
            found = _properties(value)
            long, short = (_string(found, key, charset, 1000) for key in (_LONG_NAME, _SHORT_NAME))
            names[number] = long or names.get(number) or short
            if _FILE_DATA in found and not contents.get(number):
                kind, content = found[_FILE_DATA]
                contents[number] = content[16:] if kind == _OBJECT else content  # after its GUID
    return [(" ".join(names.get(key, "").split()), content) for key, content in contents.items()]


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 6
    for _ in range(MAX_ATTRIBUTES):
        start = position + 9
        if start > len(data):
            return
        _level, attribute, _type, length = struct.unpack_from("<BHHI", data, position)
        if start + length > len(data):
            return
        yield attribute, data[start : start + length]
        position = start + length + 2  # a checksum follows


def _properties(data: bytes) -> Properties:
    found: Properties = {}
    with suppress(EOFError):
        for key, kind, value in islice(_values(io.BytesIO(data)), MAX_PROPERTY_VALUES):
            found.setdefault(key, (kind, value))
    return found


def _values(stream: io.BytesIO) -> Iterator[tuple[int, int, bytes]]:
    def take(size: int) -> bytes:
        value = stream.read(size + -size % 4)[:size]
        if len(value) < size:
            raise EOFError
        return value

    def number() -> int:
        return int.from_bytes(take(4), "little")

    for _ in range(min(number(), MAX_PROPERTY_VALUES)):
        key, kind = divmod(number(), 0x10000)
        if key >= 0x8000:  # named: a GUID, then a number or a string
            take(16)
            take(number() if number() else 4)
        single = kind & ~_MANY
        for _ in range(number() if kind & _MANY or single in _SIZED else 1):
            yield key, single, take(number() if single in _SIZED else _WIDTHS.get(single, 4))


def _code_page(value: bytes | None) -> str | None:
    page = int.from_bytes((value or b"")[:4], "little")
    return {0: None, 65001: "utf-8", 28591: "latin1", 54936: "gbk"}.get(page, f"cp{page}")


def _string(found: Properties, key: int, charset: str | None, limit: int) -> str:
    kind, value = found.get(key, (0, b""))
    label = "utf-16-le" if kind == _UNICODE else charset
    return to_text(value[: limit - limit % 2], label, html=key == _HTML)


def _rtf_text(packed: bytes) -> str:
    try:
        rtf = decompress(packed[:MAX_RTF_BYTES])[:MAX_RTF_BYTES].decode("latin-1")
        # The library's patterns for links and fonts can take hours on odd input. So it sees no
        # link, and a font table that holds only the charsets.
        fonts = "".join(f"{{{font}{charset} x;}}" for font, charset in _FONT.findall(rtf)[:200])
        rtf = re.sub(r"(?i)\\field\b", r"\\link", rtf).replace("\\fonttbl", "\\*\\fonts")
        rtf = rtf.replace("{", "{{\\fonttbl" + fonts + "}", 1)
        return storable(rtf_to_text(rtf, errors="replace")).strip()
    except Exception:  # the decompressor raises nothing narrower; winmail.dat is still attached
        return ""
