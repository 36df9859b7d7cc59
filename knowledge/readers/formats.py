from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from core.errors import Invalid, Refusal
from core.files import reading, sheets
from knowledge.readers import prose, records
from knowledge.readers.source import Source

READERS: dict[str, Callable[[bytes, PurePosixPath], Sequence[Source | Refusal]]] = {
    **dict.fromkeys([".md", ".markdown"], prose.read_markdown),
    ".txt": prose.read_text,
    **dict.fromkeys([".html", ".htm"], prose.read_html),
    ".pdf": prose.read_pdf,
    ".docx": prose.read_word,
    **dict.fromkeys(sheets.SUFFIXES, records.read_sheet),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], records.read_json),
}
# A folder's pictures and style sheets are passed over, but these may be policies: say so.
NEEDS_CONVERTING = {".doc", ".rtf", ".odt", ".ods", ".wps", ".pages", ".ppt", ".pptx"}


def read_file(name: str, data: bytes) -> Sequence[Source | Refusal]:
    """The file's documents, with a refusal in place of any row that failed alone."""
    path = PurePosixPath(name)
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        detail = _("This kind of file cannot be read. Save it as one of: %s.")
        raise Invalid("FILE_TYPE", detail % ", ".join(READERS))
    reading.check_size(data)
    found = reader(data, path)
    if any(isinstance(source, Source) and not source.text.strip() for source in found):
        raise Invalid("FILE_EMPTY", _("The file has no text."))
    return found


def is_document(name: str) -> bool:
    """Whether a file met in a folder is meant. Hidden files and Office's lock files are not."""
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return not hidden and path.suffix.lower() in {*READERS, *NEEDS_CONVERTING}
