"""A mail's HTML as plain words for the ticket, and as harmless markup for the original."""

import re
from collections import Counter
from collections.abc import Mapping
from html.parser import HTMLParser

import nh3

from mail.charsets import storable

# Building a tree can cost tags × depth × attributes, so heavier markup is shown as text.
MAX_LENGTH = 400_000
MAX_TAGS = 10_000
MAX_WORK = 5_000_000
MAX_VALUE_LENGTH = 2_000

_UNSEEN = {"script", "style", "title", "template", "xml"}
_PARAGRAPHS = {"p", "blockquote", "table", "ul", "ol", "pre", "hr", *(f"h{n}" for n in range(1, 7))}
_LINES = {"div", "tr", "li", "dt", "dd", "section", "article", "header", "footer", "address"}
_VOID = {"br", "hr", "img", "meta", "link", "input", "col", "area", "base", "wbr"}
_ENDLESS_NUMBER = re.compile(r"&#\d{20,};?")  # which Python refuses to read
_HIDING = re.compile(r"display\s*:\s*none", re.I)


class _Words(HTMLParser):
    """Streams through the markup without building a tree. Quoted blocks get `>` marks."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.line: list[str] = []
        self.open: Counter[str] = Counter()
        self.depth, self.deepest, self.widest = 0, 1, 1
        self.hidden_by: tuple[str, int] | None = None
        self.link = ""
        self.tight = False
        # The last tag flushes the text. close() would rescan unfinished tags in quadratic time.
        self.feed(_ENDLESS_NUMBER.sub("", markup) + "<br>")

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        return self.parse_bogus_comment(i)  # as browsers do; the inherited method raises

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self.widest = max(self.widest, len(attrs))
        if tag == "p":  # Outlook makes every line a paragraph without margins
            self.tight = "Mso" in values.get("class", "")
        self._break(tag)
        if tag in _VOID:
            return
        self.open[tag] += 1
        self.depth += 1
        self.deepest = max(self.deepest, self.depth)
        if not self.hidden_by and (tag in _UNSEEN or _HIDING.search(values.get("style", ""))):
            self.hidden_by = (tag, self.open[tag])
        if tag == "a":
            self.link = values.get("href", "")
        self.handle_data({"li": "- ", "td": " ", "th": " "}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if not self.open[tag]:
            return
        if tag == "a" and re.match("https?://", self.link):
            shown = "".join(self.line[-3:])
            if self.link.partition("://")[2].rstrip("/") not in shown and shown.strip():
                self.handle_data(f" <{self.link}>")
            self.link = ""
        self._break(tag)
        if self.hidden_by == (tag, self.open[tag]):
            self.hidden_by = None
        self.open[tag] -= 1
        self.depth -= 1

    def handle_data(self, data: str) -> None:
        if self.hidden_by or not data:
            return
        first, *rest = data.split("\n") if self.open["pre"] else [data]
        self.line.append(first)
        for line in rest:
            self._break("br")
            self.line.append(line)

    def _break(self, tag: str) -> None:
        if tag != "br" and tag not in _LINES and tag not in _PARAGRAPHS:
            return
        marks = "> " * min(self.open["blockquote"], 5)
        words = " ".join("".join(self.line).split())
        self.line = []
        if words or tag == "br":
            self.lines.append(marks + words)
        if tag in _PARAGRAPHS and not (tag == "p" and self.tight):
            self.lines.append(marks)


def html_to_text(markup: str) -> str:
    return storable(re.sub(r"\n{3,}", "\n\n", "\n".join(_Words(markup).lines))).strip()


def safe_html(markup: str, images: Mapping[str, str]) -> str | None:
    """Markup with no script, style, form or remote image, or None if it is too intricate.

    `images` maps the content ids of the mail's own pictures to the addresses to show them from.
    """
    tags = markup.count("<")
    if len(markup) > MAX_LENGTH or tags > MAX_TAGS:
        return None
    shape = _Words(markup)
    if tags * shape.deepest * shape.widest > MAX_WORK:
        return None

    unshown = dict(images)  # each once, or a small mail could become a huge page

    def filter_attribute(tag: str, name: str, value: str) -> str | None:
        if name == "src":
            return unshown.pop(value.removeprefix("cid:"), None)
        if name == "href" and not re.match("https?://|mailto:", value, re.I):
            return None
        return value if len(value) <= MAX_VALUE_LENGTH else None

    return nh3.clean(
        markup,
        tags=nh3.ALLOWED_TAGS - {"area", "map"},
        clean_content_tags=_UNSEEN,
        attributes={
            "a": {"href"},
            "img": {"src", "alt"},
            "td": {"colspan", "rowspan"},
            "th": {"colspan", "rowspan"},
        },
        attribute_filter=filter_attribute,
        url_schemes={"http", "https", "mailto", "cid"},
        url_relative="deny",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
