"""Header values as their senders meant them, however they were encoded or broken."""

import binascii
import re
from dataclasses import dataclass
from email import utils
from functools import lru_cache
from inspect import signature
from itertools import groupby

from core.inputs import is_email
from mail.charsets import to_text

MAX_ADDRESSES = 50

_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]+)?\?([bq])\?([^?]*)\?=", re.I)
_SPECIAL = re.compile(r'[][(),:;<>@"\\]')
_QUOTED = re.compile(r'"(?:[^"\\]|\\.){0,200}"(?!@)|\([^()]{0,200}\)')
# Newer Pythons give up on a whole list at its first flaw, and such mail must still be answered.
_LENIENT = {"strict": False} if "strict" in signature(utils.getaddresses).parameters else {}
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
    is_plain = value.isascii() and value.isprintable() and "~{" not in value
    text = value if is_plain else to_text(raw_bytes(value), _narrow(charset))
    return _SPACES.sub(" ", _decode_words(text)).strip()


@lru_cache(maxsize=8)  # the fingerprint decodes the same headers again
def _decode_words(text: str) -> str:
    if "=?" not in text:
        return text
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
    runs = groupby(pieces, key=lambda piece: piece[0])
    joined = ((label, b"".join(data for _, data in run)) for label, run in runs)
    return "".join(to_text(data, label) if label else data.decode() for label, data in joined)


def _narrow(charset: str | None) -> str | None:
    """A header is never in a wide charset, whatever its body is."""
    return None if re.match(r"utf-?(7|16|32)|ucs|unicode", charset or "") else charset


def _word_bytes(encoding: str, payload: str) -> bytes:
    if encoding in "qQ":
        return binascii.a2b_qp(payload.encode(), header=True)
    try:
        return binascii.a2b_base64(payload.encode() + b"==")
    except binascii.Error:
        return payload.encode()


def addresses(value: str, charset: str | None = None) -> list[Address]:
    """The usable addresses of a header such as From or Cc."""
    return list(_addresses(value, charset)) if value else []


@lru_cache(maxsize=32)  # the mails of one thread repeat them
def _addresses(value: str, charset: str | None) -> list[Address]:
    text = (
        value
        if value.isascii() and value.isprintable()
        else to_text(raw_bytes(value), _narrow(charset))
    )
    # Punctuation inside an encoded name is not the list's own.
    text = _WORD.sub(lambda word: _escaped(word) if word[2] in "qQ" else word[0], text)
    try:
        pairs = utils.getaddresses([" ".join(text.split())], **_LENIENT)
    except RecursionError:
        return []
    found: list[Address] = []
    words: list[str] = []  # of a name with a comma and no quotes
    for name, written in pairs[: 2 * MAX_ADDRESSES]:
        if email := _usable(written):
            name = _decode_words(", ".join(filter(None, [*words, name])))
            found.append(Address(email, " ".join(name.split()).strip("\"' ")[:150]))
        words = [] if email else [*words, written]
    if not found and _WORD.search(text):  # some scripts encode the header, address and all
        return addresses(header_text(text).replace("=?", ""))
    return found[:MAX_ADDRESSES]


def first_address(value: str, charset: str | None = None) -> Address | None:
    """In `boss@bank.test <eve@example.com>` the first is only a name, so brackets win."""
    found = addresses(value, charset)
    if len(found) > 1 and "<" in value:
        bare = "".join(_QUOTED.sub("", header_text(_WORD.sub("", value), charset)).lower().split())
        found.sort(key=lambda address: f"<{address.email}>" not in bare)
    return found[0] if found else None


def _escaped(word: re.Match[str]) -> str:
    payload = _SPECIAL.sub(lambda special: f"={ord(special[0]):02X}", word[3])
    return f"=?{word[1]}?q?{payload}?="


def _usable(written: str) -> str:
    local, at, domain = written.strip("'").rstrip(".").lower().rpartition("@")
    if not local or len(written) > 252 or "=?" in written:
        return ""
    # Japanese carriers gave out addresses with doubled dots, which are valid only in quotes.
    return next(filter(is_email, (f"{local}{at}{domain}", f'"{local}"@{domain}')), "")


def message_ids(value: str) -> list[str]:
    """The ids in a Message-ID, In-Reply-To or References header, without their brackets."""
    if "=?" in value:
        value = header_text(value)
    if "<" not in value:
        value = "".join(f"<{word}>" for word in value.split() if "@" in word)
    return _MESSAGE_ID.findall(re.sub(r"\s", "", value))
