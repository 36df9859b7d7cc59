"""The Chinese catalogue: finding marked strings and compiling it, without the gettext programs."""

import ast
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[1]
PO = ROOT / "config/locale/zh_Hans/LC_MESSAGES/django.po"
MO = PO.with_suffix(".mo")
# This comment keeps an entry that stands in a library's source, not in ours.
LIBRARY = "library"
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    "gettext_noop": None,
    **{
        f"{name}_lazy": DEFAULT_KEYWORDS[name]
        for name in ("gettext", "ngettext", "pgettext", "npgettext")
    },
}


def marked_strings() -> Catalog:
    found = Catalog(locale="zh_Hans")
    for source in _sources():
        for _line, text, _comments, context in extract("python", BytesIO(source), KEYWORDS):
            found.add(text, context=context)
    return found


def _sources() -> Iterator[bytes]:
    for file in _files("**/*.py"):
        if b"gettext" in (source := file.read_bytes()):
            # Parsed first, because Python 3.11's tokenizer cannot see into an f-string.
            calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
            yield "\n".join(ast.unparse(call) for call in calls if _marks(call)).encode()
    for file in _files("templates/**/*.*"):
        code = templatize(file.read_text(encoding="utf-8"), origin=str(file))
        # The tokenizer would stumble over the template's indentation.
        yield "\n".join(line.lstrip() for line in code.split("\n")).encode()


def _marks(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) and call.func.id in KEYWORDS


def _files(pattern: str) -> list[Path]:
    packages = [file.parent for file in ROOT.glob("*/__init__.py") if file.parent.name != "tests"]
    return sorted(file for package in packages for file in package.glob(pattern))


def read() -> Catalog:
    with PO.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def compiled(catalogue: Catalog) -> bytes:
    output = BytesIO()
    mofile.write_mo(output, catalogue)
    return output.getvalue()


def untranslated(catalogue: Catalog) -> list[str]:
    return [
        str(entry.id)
        for entry in catalogue
        if entry.id and (entry.fuzzy or not any(entry.string or ""))
    ]


def refresh() -> Catalog:
    """Add new strings, drop unused ones, and write both files."""
    catalogue, wanted = read(), marked_strings()
    for entry in catalogue:
        if LIBRARY in entry.user_comments:
            wanted.add(entry.id, context=entry.context)
    catalogue.update(wanted, no_fuzzy_matching=True, update_creation_date=False)
    with PO.open("wb") as file:
        pofile.write_po(
            file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True
        )
    catalogue = read()
    MO.write_bytes(compiled(catalogue))
    return catalogue
