import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from knowledge.readers.notes import Note, explained, gathered


@dataclass(frozen=True)
class Source:
    """One document found in a file. `text` is Markdown, with a form feed between pages."""

    slug: str
    title: str
    text: str
    # Scope, dates and `teams`, where the file states them.
    terms: dict[str, Any] = field(default_factory=dict)
    notes: list[list[str]] = field(default_factory=list)
    # One row of its file, which has an id of its own.
    is_row: bool = False

    @property
    def warning(self) -> str:
        return " ".join(explained(self.notes))


def whole_file(
    path: PurePosixPath, text: str, *, title: str = "", notes: Iterable[Note] = ()
) -> Source:
    """A file as one document, named by its path and titled by the heading that it starts with."""
    name = unicodedata.normalize("NFKC", str(path.with_suffix(""))).lower()
    text = text.replace("\xa0", " ")
    heading = re.match(r"# +(.+)|(.+)\n===+ *\n", text.lstrip())
    title = (heading[1] or heading[2] if heading else title).strip("#* \t") or path.stem
    return Source("-".join(re.findall(r"\w+", name)), title[:300], text, notes=gathered(notes))
