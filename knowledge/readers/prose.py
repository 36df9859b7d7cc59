"""Files that hold one document: Markdown, text, HTML, Word and PDF."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import yaml
from django.utils.translation import gettext as _

from core.errors import Invalid, TooLarge
from core.files import reading
from core.files.sheets import header_key
from knowledge.readers.source import Source, whole_file
from knowledge.readers.terms import read_terms

MAX_FRONT_MATTER = 10_000
FRONT_MATTER_START = re.compile(r"\s*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n){0,20}[\w -]+[:：])")
FRONT_MATTER_END = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
STRUCK = re.compile(r"(?<![~\w])~~([^~\s][^~\n]*)~~|<(del|s|strike)>([^<]+)</\2>", re.ASCII)


def read_markdown(data: bytes, path: PurePosixPath) -> list[Source]:
    matter, text = _split_front_matter(reading.decode(data))
    # A reader of the rendered page never sees a comment, so neither may a customer.
    text = COMMENT.sub("", text)
    notes = [("struck_text", found[1] or found[3]) for found in STRUCK.finditer(text)]
    source = whole_file(path, STRUCK.sub("", text), notes=notes)
    slug = matter.get("slug") or matter.get("id") or source.slug
    title = matter.get("title") or matter.get("标题") or source.title
    if not (isinstance(slug, str) and isinstance(title, str)):
        raise Invalid("FRONT_MATTER", _("In the front matter, slug and title must be plain text."))
    return [replace(source, slug=slug, title=title, terms=read_terms(matter))]


def read_text(data: bytes, path: PurePosixPath) -> list[Source]:
    text = reading.decode(data)
    first_line = re.match(r"(.{0,79}[^\s.。,，:：])[ \t]*\n[ \t]*\n", text.lstrip())
    return [whole_file(path, text, title=first_line[1] if first_line else "")]


def read_html(data: bytes, path: PurePosixPath) -> list[Source]:
    page = reading.parse_apart("knowledge.readers.markup:read_html", reading.decode(data).encode())
    return [whole_file(path, page["text"], title=page["title"], notes=page["notes"])]


def read_word(data: bytes, path: PurePosixPath) -> list[Source]:
    reading.check_office_file(data)
    page = reading.parse_apart("knowledge.readers.word:read_word", data)
    return [whole_file(path, page["text"], notes=page["notes"])]


def read_pdf(data: bytes, path: PurePosixPath) -> list[Source]:
    pdf = reading.parse_apart("knowledge.readers.pdf_layout:read_pdf", data)
    if "page_limit" in pdf:
        detail = _("The PDF has more than %d pages. Split it into smaller files.")
        raise TooLarge("FILE_TOO_LARGE", detail % pdf["page_limit"])
    pages, scans = pdf["pages"], pdf["scans"]
    if len(scans) * 2 > len(pages) or not any(pages):
        detail = _("The PDF is a scan, with no text to read. Run OCR on it, or use the original.")
        raise Invalid("FILE_SCANNED", detail)
    notes = [*pdf["notes"], *(("scanned_pages", str(number)) for number in scans)]
    return [whole_file(path, "\n\n\f".join(pages), notes=notes)]


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Faulty front matter is refused, because ignoring it could publish an internal document."""
    start = FRONT_MATTER_START.match(text)
    if start is None:
        return {}, text
    end = FRONT_MATTER_END.search(text, start.end(), start.end() + MAX_FRONT_MATTER)
    if end is None:
        raise Invalid("FRONT_MATTER", _("The front matter has no closing line of three dashes."))
    block = re.sub(r"(?m)^([\w-]+)[:：][^\S\n]*", r"\1: ", text[start.end() : end.start()])
    try:
        # The base loader keeps every value as text, so that the region NO does not become False.
        matter = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        matter = None
    if not isinstance(matter, dict):
        detail = _("The front matter isn't valid YAML. Put quotes around a value with a colon.")
        raise Invalid("FRONT_MATTER", detail)
    return {header_key(key): value for key, value in matter.items()}, text[end.end() :]
