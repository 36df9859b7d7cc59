"""The mails in .eml files, mbox files and folders of either, Maildirs included."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_ENVELOPE = re.compile(rb"From \S* .*\d:\d\d|From - ?\r?$")
_ESCAPED_FROM = re.compile(rb">+From ")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*[A-Za-z][\w-]*:")
_MAIL_SUFFIXES = (".eml", ".mbox", ".mbx")


def mail_files(path: Path) -> list[Path]:
    """A named file is taken on trust. In a folder, what does not look like mail is passed over."""
    if not path.is_dir():
        return [path]
    inside = (each for each in path.rglob("*") if each.is_file() and each.name[0] != ".")
    return sorted(each for each in inside if looks_like_mail(each))


def looks_like_mail(path: Path, *, by_content: bool = False) -> bool:
    if path.suffix.lower() in _MAIL_SUFFIXES or path.parent.name in ("cur", "new"):
        return True
    if path.suffix and not by_content:
        return False
    with path.open("rb") as file:
        first = file.readline(1000)
    return bool(_ENVELOPE.match(first) or _HEADER.match(first))


def read_mails(path: Path, *, limit: int) -> Iterator[tuple[str, bytes]]:
    """A name and the bytes of each mail. One that is over `limit` is cut just past it."""
    with path.open("rb") as file:
        first = file.readline(1000)
        if not _ENVELOPE.match(first):
            yield str(path), first + file.read(limit + 1)
        elif path.suffix.lower() == ".eml":
            yield str(path), file.read(limit + 1)
        else:
            for number, raw in enumerate(_split_mbox(file, limit), 1):
                yield f"{path}#{number}", raw


def placed_mails(path: Path, *, limit: int) -> Iterator[tuple[int, bytes]]:
    """Each mail with the offset that `mail_at` reads it from again. It is 0 outside an mbox."""
    with path.open("rb") as file:
        first = file.readline(1000).removeprefix(codecs.BOM_UTF8)
        if not _ENVELOPE.match(first) or path.suffix.lower() == ".eml":
            yield 0, mail_at(path, 0, limit=limit)
            return
        offset = file.tell()
        for raw in _split_mbox(file, limit):
            yield offset, raw
            offset = file.tell()


def mail_at(path: Path, offset: int, *, limit: int) -> bytes:
    if not offset:
        return next(read_mails(path, limit=limit))[1]
    with path.open("rb") as file:
        file.seek(offset)
        return next(_split_mbox(file, limit))


def envelope_date(path: Path, offset: int) -> str:
    """The date in the "From " line above the mail at this offset of an mbox."""
    with path.open("rb") as file:
        file.seek(start := max(offset - 400, 0))
        line = file.read(offset - start).rstrip().rpartition(b"\n")[2]
    return " ".join(line.decode("latin-1").split()[2:])


def _split_mbox(file: BinaryIO, limit: int) -> Iterator[bytes]:
    mail = bytearray()
    while line := file.readline(2**20):
        if _ENVELOPE.match(line[:200]):
            yield bytes(mail)
            mail.clear()
        elif len(mail) <= limit:
            mail += line[1:] if _ESCAPED_FROM.match(line) else line
    yield bytes(mail)
