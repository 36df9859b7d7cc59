"""A mail's tree of parts, read within fixed limits, as its texts and its files."""

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from email.parser import BytesParser
from functools import cached_property, partial
from typing import Any, cast

from mail import smime, tnef
from mail.alternatives import best_of, with_additions
from mail.charsets import to_text
from mail.headers import header_text, raw_bytes
from mail.html import html_to_text

MAX_PARTS = 500
MAX_DEPTH = 20
MAX_SIGNATURES = 3
MAX_LINES = 1_000_000
MAX_HEADER_LENGTH = 8_000
MAX_HEADER_BYTES = 300_000  # in all parts together
# Of one mail's plain and HTML parts together. The original keeps the rest.
MAX_TEXT_BYTES = 2_000_000

_TEXT_SUFFIXES = (".txt", ".htm", ".html")
_GATEWAY_TEXT = re.compile(r"te?xt[-_]?\d*\.txt", re.I)
_UNSAFE_IN_NAME = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class Unreadable(Exception):
    """A mail that cannot become a ticket. Its argument is one of `Mail.Problem`."""


@dataclass(frozen=True)
class File:
    name: str
    content_type: str
    content: bytes
    content_id: str = ""


@dataclass
class _Allowance:
    """What is left to the parts of one mail. The parser makes one extra, to try the factory."""

    parts: int = MAX_PARTS + 2
    header_bytes: int = MAX_HEADER_BYTES

    def spend(self, *, parts: int = 0, header_bytes: int = 0) -> None:
        self.parts -= parts
        self.header_bytes -= header_bytes
        if min(self.parts, self.header_bytes) < 0:
            raise Unreadable("TOO_COMPLEX")


class Part(Message):
    depth = 0

    def __init__(self, allowance: _Allowance, **options: Any) -> None:
        super().__init__(**options)
        self.allowance = allowance
        self._first_values: dict[str, str] = {}
        allowance.spend(parts=1)

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH:
            raise Unreadable("TOO_COMPLEX")
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        value = value[:MAX_HEADER_LENGTH]
        self.allowance.spend(header_bytes=len(name) + len(value))
        self._first_values.setdefault(name.lower(), value)
        super().set_raw(name, value)

    def get_content_type(self) -> str:
        # Under another name the parser leaves an attached mail alone, byte for byte.
        return super().get_content_type().replace("message/", "enclosed/")

    def get_boundary(self, failobj: Any = None) -> Any:
        found = self.parameter("boundary")
        return found[0].decode("ascii", "surrogateescape").rstrip()[:200] if found else failobj

    def header(self, name: str) -> str:
        """A header's undecoded value, or an empty string."""
        return self._first_values.get(name, "")

    def parameter(self, name: str, header: str = "content-type") -> tuple[bytes, str] | None:
        """A parameter's bytes and their declared charset."""
        if name not in self.header(header).lower():
            return None
        # Latin-1 carries raw bytes through the library's parameter parser unharmed.
        carrier = Message()
        carrier[header] = raw_bytes(self.header(header)).decode("latin-1")
        try:
            value = carrier.get_param(name, header=header)
        except (TypeError, ValueError):  # continuations numbered in a way that cannot be sorted
            return None
        charset, _, text = value if isinstance(value, tuple) else ("", "", value)
        return (text.encode("latin-1", "replace"), charset or "") if text else None

    @cached_property
    def label(self) -> str | None:
        found = self.parameter("charset")
        return to_text(found[0]).lower() if found else None

    @property
    def is_attachment(self) -> bool:
        return self.header("content-disposition").lower().lstrip().startswith("attachment")

    @property
    def leaves(self) -> list["Part"]:
        return [leaf for child in self.children for leaf in child.leaves] or [self]

    @property
    def children(self) -> list["Part"]:
        return cast(list[Part], self.get_payload()) if self.is_multipart() else []

    @property
    def content(self) -> bytes:
        if encoding := self.header("content-transfer-encoding"):
            self.replace_header("content-transfer-encoding", encoding.strip(' \t\r\n";'))
        return cast(bytes, self.get_payload(decode=True) or b"")


def read_tree(raw: bytes, *, inside: Part | None = None) -> Part:
    """`inside` is the part that wraps these bytes, whose limits they share."""
    if max(raw.count(b"\n"), raw.count(b"\r")) > MAX_LINES:
        raise Unreadable("TOO_COMPLEX")
    parser = BytesParser(partial(Part, inside.allowance if inside else _Allowance()))
    return parser.parsebytes(raw.removeprefix(b"\xef\xbb\xbf").lstrip())


@dataclass
class Contents:
    """Walks a tree once, collecting its files and HTML and returning the text to show."""

    charset: str | None
    files: list[File] = field(default_factory=list)
    html: list[str] = field(default_factory=list)
    room: int = MAX_TEXT_BYTES
    signatures: int = 0
    _winmail_text: str | None = None
    _named_texts: list[tuple[Part, File]] = field(default_factory=list)

    def read(self, root: Part) -> str:
        text = self._read(root)
        if self._winmail_text:
            text = with_additions(text, self._winmail_text)
        return text if text.strip() else "\n\n".join(self._stand_ins())

    def _stand_ins(self) -> Iterator[str]:
        """With no other text, a text file is the message."""
        for part, file in self._named_texts:
            if not part.is_attachment or _GATEWAY_TEXT.fullmatch(file.name):
                self.files.remove(file)
            yield self._text(part)

    def _read(self, part: Part) -> str:
        kind = part.get_content_type()
        if part.is_multipart():
            texts = [text for child in part.children if (text := self._read(child).strip("\n"))]
            return best_of(texts) if kind == "multipart/alternative" else "\n\n".join(texts)
        name = self._name(part)
        # A multipart that has no parts lost its boundary; its text is all there is.
        readable = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
        # Phones and gateways give a name even to the message itself.
        is_unnamed = not name or part.depth == 0 or _GATEWAY_TEXT.fullmatch(name)
        if readable and is_unnamed and not part.is_attachment:
            return self._text(part)
        if smime.is_whole_mail(kind, name) and (signed := smime.signed_content(part.content)):
            self.signatures += 1
            if self.signatures > MAX_SIGNATURES:
                raise Unreadable("TOO_COMPLEX")
            return self._read(read_tree(signed, inside=part))
        file = self._file(part, name)
        if readable and (not part.is_attachment or file.name.lower().endswith(_TEXT_SUFFIXES)):
            self._named_texts.append((part, file))
        return ""

    def _text(self, part: Part) -> str:
        data = part.content
        if len(data) > self.room:
            data = data[: data.rfind(b"\n", 0, self.room) + 1 or self.room]
        self.room -= len(data)
        if part.get_content_type() == "text/html":
            self.html.append(to_text(data, part.label, html=True))
            return html_to_text(self.html[-1])
        text = to_text(data, part.label)
        options = part.header("content-type").lower().replace('"', "")
        return _unflow(text, "delsp=yes" in options) if "format=flowed" in options else text

    def _name(self, part: Part) -> str:
        found = part.parameter("filename", "content-disposition") or part.parameter("name")
        if found is None:
            return ""
        return header_text(found[0].decode("ascii", "surrogateescape"), found[1] or self.charset)

    def _file(self, part: Part, name: str) -> File:
        kind = part.get_content_type().replace("enclosed/", "message/")
        content_id = header_text(part.header("content-id")).strip("<>")
        file = self._keep(name, kind, part.content, content_id)
        if file.content.startswith(tnef.SIGNATURE):
            # Only the first is the mail's own body, and RTF is slow to read.
            if self._winmail_text is None:
                self._winmail_text = tnef.text_of(file.content, limit=self.room)
            room = max(MAX_PARTS - len(self.files), 0)
            for inner_name, inner in tnef.files_in(file.content)[:room]:
                self._keep(inner_name, mimetypes.guess_type(f"/{inner_name}")[0] or "", inner)
        return file

    def _keep(self, name: str, kind: str, content: bytes, content_id: str = "") -> File:
        if not re.fullmatch(r"[\w.+-]{1,20}/[\w.+-]{1,79}", kind, re.A):
            kind = "application/octet-stream"
        name = _UNSAFE_IN_NAME.sub("", re.split(r"[/\\]", name)[-1]).strip(". ")
        if not name:
            extension = ".txt" if "status" in kind or "headers" in kind else ".bin"
            name = f"attachment-{len(self.files) + 1}{mimetypes.guess_extension(kind) or extension}"
        if len(name) > 200:
            name = f"{name[:180]}…{name[-19:]}"
        self.files.append(File(name, kind, content, content_id))
        return self.files[-1]


def _unflow(text: str, delete_space: bool) -> str:
    """Join the lines that the sender's client wrapped (RFC 3676)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)
