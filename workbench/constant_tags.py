"""Most tags on a page have one literal argument, so each is rendered once for each language."""

import re
from collections.abc import Callable

from django.template import Context, Node
from django.template.base import Parser, Token
from django.utils.translation import get_language

Tag = Callable[[Parser, Token], Node]
_ONE_LITERAL = re.compile(r"""\w+ ("[^"]*"|'[^']*')""")


class _Remembered(Node):
    def __init__(self, node: Node) -> None:
        self.node = node
        self.texts: dict[str | None, str] = {}

    def render_annotated(self, context: Context) -> str:
        language = get_language()
        if language not in self.texts:
            self.texts[language] = self.node.render(context)
        return self.texts[language]


def remembering(tag: Tag) -> Tag:
    def compile_tag(parser: Parser, token: Token) -> Node:
        node = tag(parser, token)
        return _Remembered(node) if _ONE_LITERAL.fullmatch(token.contents) else node

    return compile_tag
