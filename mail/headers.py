"""Header values as their senders meant them, however they were encoded or broken."""

import binascii
import re
from dataclasses import dataclass
from itertools import groupby

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from mail.charsets import to_text

_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]+)?\?([bq])\?([^?]*)\?=", re.I)
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.){0,200}"|\([^()]{0,200}\)')
_ADDRESS = r"[^\s<>()\[\],;:\"@]{1,64}@[^\s<>()\[\],;:\"@]{1,189}"
_SPACES = re.compile(r"[ \t\n\x85\u2028\u2029]+")
_MESSAGE_ID = re.compile(r"<([!-;=?-~]{1,250})>")


@dataclass(frozen=True)
class Address:
    email: str
    name: str = ""

    @property
    def local(self) -> str:
        return self.email.rpartition("@")[0]

    @property
    def domain(self) -> str:
        return self.email.rpartition("@")[2]


def raw_bytes(value: str) -> bytes:
    """The bytes behind a string that came out of the `email` parser."""
    return value.encode("utf-8", "surrogateescape")


def header_text(value: str, charset: str | None = None) -> str:
    """Decode a header to one line. `charset` is the body's, for headers sent as raw bytes."""
    text = to_text(raw_bytes(value), None if _is_wide(charset) else charset)
    return _SPACES.sub(" ", _decode_words(text) if "=?" in text else text).strip()


def _decode_words(text: str) -> str:
    pieces: list[tuple[str, bytes]] = []
    position = 0
    for word in _WORD.finditer(text):
        between = text[position : word.start()]
        if between.strip():
            pieces.append(("", between.encode()))
        pieces.append((word[1].lower(), _word_bytes(word[2], word[3])))
        position = word.end()
    pieces.append(("", text[position:].encode()))
    # Neighbouring words are joined before decoding, as clients cut them in mid-character.
    return "".join(
        to_text(b"".join(data for _, data in run), label or "utf-8")
        for label, run in groupby(pieces, key=lambda piece: piece[0])
    )


def _is_wide(charset: str | None) -> bool:
    return bool(re.match(r"utf-?(7|16|32)|ucs|unicode", charset or ""))


def _word_bytes(encoding: str, payload: str) -> bytes:
    if encoding in "qQ":
        return binascii.a2b_qp(payload.encode(), header=True)
    try:
        return binascii.a2b_base64(payload.encode() + b"==")
    except binascii.Error:
        return payload.encode()


def first_address(value: str, charset: str | None = None) -> Address | None:
    """The first usable address of a From or Reply-To header."""
    # An address inside a display name is not the sender's. Blanking keeps the positions.
    bare = _QUOTED_OR_COMMENT.sub(lambda match: " " * len(match[0]), value)
    bare = _WORD.sub(lambda match: " " * len(match[0]), bare)
    found = re.search(rf"<\s?({_ADDRESS})\s?>", bare) or re.search(f"({_ADDRESS})", bare)
    if found is None:
        # Some scripts encode the whole header, address and all.
        decoded = header_text(value, charset)
        return first_address(decoded.replace("=?", "")) if _WORD.search(value) else None
    email = header_text(found[1]).strip("'.").lower()
    try:
        validate_email(email)
    except ValidationError:
        return None
    name = value[: found.start()].strip() or value[found.end() :].partition(",")[0]
    return Address(email, header_text(name, charset).replace("\\", "").strip("\"'() ")[:150])


def message_ids(value: str) -> list[str]:
    """The ids in a Message-ID, In-Reply-To or References header, without their brackets."""
    if "=?" in value:
        value = header_text(value)
    if "<" not in value:
        value = "".join(f"<{word}>" for word in value.split() if "@" in word)
    return _MESSAGE_ID.findall(re.sub(r"\s", "", value))
