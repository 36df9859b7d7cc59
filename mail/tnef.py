"""The files and plain text that Outlook wraps in winmail.dat (MS-OXTNEF)."""

import re
import struct
from collections.abc import Iterator
from itertools import islice

from mail.charsets import to_text

_SIGNATURE = b"\x78\x9f\x3e\x22"
_BODY, _DATA, _TITLE = 0x800C, 0x800F, 0x8010
_NEXT_FILE, _PROPERTIES, _CODE_PAGE = 0x9002, 0x9005, 0x9007
# The property PidTagAttachLongFilename: its type (8-bit or UTF-16), its id, one value, a length.
_LONG_NAME = re.compile(rb"([\x1e\x1f])\x00\x07\x37\x01\x00\x00\x00(.)([\x00-\x03])\x00\x00", re.S)
_MAX_ATTRIBUTES = 5_000


def unpack(data: bytes, *, limit: int) -> tuple[str, list[tuple[str, bytes]]]:
    """The text and up to `limit` named files. Other formats and damaged ends give nothing."""
    text, charset = "", None
    names: dict[int, str] = {}
    contents: dict[int, bytes] = {}
    number = 0
    for attribute, value in islice(_attributes(data), _MAX_ATTRIBUTES):
        if attribute == _CODE_PAGE:
            charset = f"cp{int.from_bytes(value[:4], 'little')}"
        elif attribute == _BODY:
            text = to_text(value, charset)
        elif attribute == _NEXT_FILE:
            number += 1
        elif attribute == _DATA:
            contents[number] = value
        elif attribute == _TITLE:
            names.setdefault(number, to_text(value[:1000], charset))
        elif attribute == _PROPERTIES and (found := _LONG_NAME.search(value)):
            name = value[found.end() :][: int.from_bytes(found[2] + found[3], "little")]
            names[number] = to_text(name, "utf-16-le" if found[1] == b"\x1f" else charset)
    files = [(" ".join(names.get(key, "").split()), content) for key, content in contents.items()]
    return text, files[: max(limit, 0)]


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 6
    while data.startswith(_SIGNATURE) and position + 9 <= len(data):
        _level, attribute, _type, length = struct.unpack_from("<BHHI", data, position)
        start = position + 9
        if start + length > len(data):
            return
        yield attribute, data[start : start + length]
        position = start + length + 2  # a checksum follows
