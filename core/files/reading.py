"""Opening files that people hand us, within stated limits."""

import io
import json
import os
import subprocess
import sys
import unicodedata
import zipfile
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core.errors import Invalid, TooLarge

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 25 * MEGABYTE
MAX_UPLOAD_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_PARSE_SECONDS = 60
MAX_PARSE_MEMORY = 1024 * MEGABYTE
# What editors and spreadsheets save in English and Chinese. A wider choice misreads short files.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252"]


def read_limited(file: IO[bytes], max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The file's bytes. One past the limit is refused without being read to its end."""
    data = file.read(max_bytes + 1)
    check_size(data, max_bytes)
    return data


def check_upload_length(request: HttpRequest) -> None:
    length = str(request.META.get("CONTENT_LENGTH"))
    if length.isdecimal() and int(length) > MAX_UPLOAD_BYTES:
        detail = _("One upload may hold %(limit)d MB. Send fewer files at a time.")
        raise TooLarge("TOO_LARGE", detail % {"limit": MAX_UPLOAD_BYTES // MEGABYTE}, field="file")


def uploaded_files(request: HttpRequest | Any) -> list[Any]:
    """The parts named `file` of a multipart request."""
    try:
        uploads = list(request.FILES.getlist("file"))
    except TooManyFilesSent:
        detail = _("One upload may hold %(limit)d files. Send fewer files at a time.")
        limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        raise TooLarge("TOO_LARGE", detail % {"limit": limit}, field="file") from None
    if not uploads:
        raise Invalid("FILE_REQUIRED", _("Choose a file to upload."), field="file")
    return uploads


def check_size(data: bytes, max_bytes: int = MAX_FILE_BYTES) -> None:
    if len(data) > max_bytes:
        detail = _("The file is larger than %(limit)d MB. Split it into smaller files.")
        raise TooLarge("FILE_TOO_LARGE", detail % {"limit": max_bytes // MEGABYTE})
    if not data:
        raise Invalid("FILE_EMPTY", _("The file is empty."))


def decode(data: bytes) -> str:
    """The text of a file, with plain line ends."""
    import chardet

    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=MAX_UPLOAD_BYTES)
    encoding = found["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise Invalid("FILE_NOT_TEXT", _("The file isn't readable text. Save it as UTF-8."))
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def check_office_file(data: bytes) -> None:
    """Refuse a Word or Excel file that is encrypted or would unpack past the limit."""
    if data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in data:
        raise encrypted()
    if not data.startswith(b"PK"):
        return
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise corrupt() from None
    if unpacked > MAX_UNPACKED_BYTES:
        detail = _("The file unpacks to more than %(limit)d MB. Split it into smaller files.")
        raise TooLarge("FILE_TOO_LARGE", detail % {"limit": MAX_UNPACKED_BYTES // MEGABYTE})


def parse_apart(parser: str, data: bytes, *, seconds: float | None = None) -> Any:
    """Run `parser` ("module:function", bytes in, JSON out) in a child process.

    A file that makes a parser crash, spin or swell then costs only itself, and neither the
    parsers' memory nor their lack of thread safety reaches the web server.
    """
    try:
        child = subprocess.run(
            [
                sys.executable,
                "-P",
                "-m",
                "core.files.parser_process",
                parser,
                str(MAX_PARSE_MEMORY),
            ],
            input=data,
            capture_output=True,
            timeout=seconds or MAX_PARSE_SECONDS,
            env={"PYTHONPATH": os.pathsep.join(os.path.realpath(path) for path in sys.path)},
        )
    except subprocess.TimeoutExpired:
        raise too_complex() from None
    if child.returncode < 0:  # Native code aborts when it can't allocate.
        raise too_complex()
    child.check_returncode()
    answer = json.loads(child.stdout)
    if "failure" in answer:
        refusals = {"encrypted": encrypted, "limit": too_complex, "corrupt": corrupt}
        raise refusals[answer["failure"]]()
    return answer["result"]


def encrypted() -> Invalid:
    return Invalid(
        "FILE_ENCRYPTED", _("The file is protected by a password. Save a copy without one.")
    )


def corrupt() -> Invalid:
    return Invalid(
        "FILE_CORRUPT",
        _("The file is damaged, or isn't the kind that its name says. Open it and save it again."),
    )


def too_complex() -> Invalid:
    detail = _(
        "The file is too large or too deeply nested to read within %(seconds)d seconds and "
        "%(memory)d MB of memory. Split or simplify it."
    )
    limits = {"seconds": MAX_PARSE_SECONDS, "memory": MAX_PARSE_MEMORY // MEGABYTE}
    return Invalid("FILE_TOO_COMPLEX", detail % limits)
