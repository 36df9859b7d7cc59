"""From what a person gives, paths or a helpdesk's address, to a source of history."""

import codecs
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from django.utils.translation import gettext_lazy

from core.errors import Invalid
from core.inputs import clean_email
from intake.history import freshdesk, zendesk
from intake.history.helpdesk import Gone, Helpdesk
from intake.history.mail_index import File, folder_of
from intake.history.mail_source import read_mail
from intake.history.records import Source
from integrations.models import Mailbox
from integrations.problems import Problem, Trouble
from mail.files import looks_like_mail, mail_files

MAX_UNPACKED_TIMES = 200  # its packed size
_JSON_SUFFIXES = (".json", ".ndjson", ".jsonl")
_ARCHIVE_SUFFIXES = (".zip", ".tgz", ".tar", ".gz")
_MAILDIR_OWN = re.compile(r"dovecot.*|courier.*|subscriptions|maildirfolder|maildirsize")
REFUSALS = {
    "NOT_HISTORY": gettext_lazy(
        "No mbox, Maildir, .eml file or Zendesk JSON export was found. Zendesk's CSV and XML "
        "exports and Outlook's .pst files can't be imported."
    ),
    "BAD_ARCHIVE": gettext_lazy("The archive is damaged or has a password. Unpack it yourself."),
    "NO_ROOM": gettext_lazy("The archive is too large to unpack here. Unpack it yourself."),
}


def clean_ours(named: Iterable[str]) -> list[str]:
    """Addresses, and domains as @shop.example."""
    ours = set()
    for each in named:
        local, _at, domain = each.strip().rpartition("@")
        address = clean_email(f"{local or 'x'}@{domain}", field="ours")
        ours.add(address if local else address[1:])
    return sorted(ours)


def from_api(helpdesk: Helpdesk) -> Source:
    read = zendesk.read_api if helpdesk.kind == "zendesk" else freshdesk.read_api
    try:
        yield from read(helpdesk)
    except Gone:  # the list itself: a wrong address, or a secret that is no administrator's
        raise Trouble(Problem.REFUSED) from None


def from_files(
    paths: Mapping[Path, str], mailbox: Mailbox, *, ours: Collection[str] = (), host: str = ""
) -> Source:
    """`paths` has each file or folder with the name to show for it."""
    with TemporaryDirectory(prefix="signoff-import-") as scratch:
        mails: list[File] = []
        exports: list[File] = []
        for path, name in paths.items():
            found = list(_files(path, name, Path(scratch)))
            mails += (own := [file for file in found if not _is_json(file.path)])
            # Takeout puts the account's settings beside its mail, as JSON.
            exports += [f for f in found if not own or (_is_json(f.path) and _has_tickets(f.path))]
            if not found:
                raise Invalid("NOT_HISTORY", f"{name}: {REFUSALS['NOT_HISTORY']}")
        if exports:
            yield from zendesk.read_export(exports, host)
        if mails:
            yield from read_mail(mails, mailbox, ours)


def _files(path: Path, name: str, scratch: Path) -> Iterator[File]:
    if path.is_file() and path.suffix.lower() in _ARCHIVE_SUFFIXES:
        path = _unpacked(path, Path(mkdtemp(dir=scratch)))
    if not path.is_dir():
        if _is_json(path) or looks_like_mail(path, by_content=True):
            yield File(path, name, folder_of(path))
        return
    exports = (each for each in path.rglob("*") if each.suffix.lower() in _JSON_SUFFIXES)
    for each in [*mail_files(path), *sorted(exports)]:
        unfinished = each.parent.name == "tmp" and (each.parent.parent / "cur").is_dir()
        if each.is_file() and not (
            unfinished or each.name[0] == "." or _MAILDIR_OWN.fullmatch(each.name)
        ):
            yield File(each, f"{name}/{each.relative_to(path)}", folder_of(each))


def _is_json(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(100).removeprefix(codecs.BOM_UTF8).lstrip()[:1] in (b"{", b"[")


def _has_tickets(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"requester' in file.read(2**20)


def _unpacked(path: Path, into: Path) -> Path:
    room = min(shutil.disk_usage(into).free // 2, MAX_UNPACKED_TIMES * path.stat().st_size)

    def check(size: int) -> None:
        if size > room:
            raise Invalid("NO_ROOM", REFUSALS["NO_ROOM"])

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                check(sum(each.file_size for each in zipped.infolist()))
                zipped.extractall(into)
        else:
            with tarfile.open(path) as tarred:
                size = 0
                for each in tarred:
                    check(size := size + each.size)
                    if each.isfile():
                        tarred.extract(each, into, filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError):
        raise Invalid("BAD_ARCHIVE", REFUSALS["BAD_ARCHIVE"]) from None
    return into
