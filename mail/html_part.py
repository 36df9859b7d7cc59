"""The HTML part of a mail that we send. It says what the text says, and its links can be opened."""

import re
from html import escape

from linkify_it import LinkifyIt

# Chinese has no spaces, so a link ends where the sentence goes on.
_CHINESE = re.compile("([\u2e80-\u9fff\uff00-\uffef“”]+)")
# Without a scheme, "invoice.zip" would be a link.
_links = LinkifyIt(options={"fuzzy_link": False, "fuzzy_email": True}).add("//", None)


def as_html(text: str) -> str:
    lines = ("".join(map(_linked, _CHINESE.split(line))) for line in text.splitlines())
    body = "<br>\n".join(line.replace("  ", " &nbsp;") for line in lines)
    return f'<!DOCTYPE html>\n<html><body><div dir="auto">{body}</div></body></html>'


def _linked(text: str) -> str:
    parts, position = [], 0
    for link in _links.match(text) or ():
        parts += [
            escape(text[position : link.index]),
            f'<a href="{escape(link.url)}">{escape(link.raw)}</a>',
        ]
        position = link.last_index
    return "".join(parts) + escape(text[position:])
