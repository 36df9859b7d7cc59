"""A policy's text as safe HTML."""

from functools import cache
from typing import TYPE_CHECKING

from django.utils.safestring import SafeString, mark_safe

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def render_markdown(text: str) -> SafeString:
    tokens = _markdown().parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the CSP would block.
        if token.type.startswith("heading_"):  # The page has its own h1.
            token.tag = f"h{min(max(int(token.tag[1]), 2), 4)}"
    return mark_safe(_markdown().renderer.render(tokens, _markdown().options, {}))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # This preset escapes HTML and refuses script links.
    return MarkdownIt("js-default", {"breaks": True}).disable("image")
