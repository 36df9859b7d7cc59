"""A Word file's styles and automatic numbers, which decide what its text shows."""

import re
from collections.abc import Iterator
from typing import Any

from knowledge.readers import marks

Element = Any
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
NUMBER_STYLES = {
    **dict.fromkeys(["decimal", "decimalFullWidth", "decimalHalfWidth"], "1"),
    **dict.fromkeys(["chineseCounting", "chineseCountingThousand", "japaneseCounting"], "一"),
    **dict.fromkeys(["taiwaneseCounting", "taiwaneseCountingThousand"], "一"),
    **dict.fromkeys(["decimalEnclosedCircle", "decimalEnclosedCircleChinese"], "①"),
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "ideographTraditional": "甲",
}


def find(element: Element, path: str) -> Element:
    return None if element is None else element.find(W + path.replace("/", f"/{W}"))


def value(element: Element, path: str, attribute: str = "val") -> str | None:
    found = find(element, path)
    return None if found is None else found.get(W + attribute, "")


def children(element: Element, name: str) -> list[Element]:
    return [] if element is None else element.findall(W + name)


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in children(root, "style")}

    def chain(self, style_id: str | None) -> Iterator[Element]:
        """The style, then those that it is based on."""
        seen = set()
        while style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield self._by_id[style_id]
            style_id = value(self._by_id[style_id], "basedOn")

    def of_paragraph(self, paragraph: Element, path: str) -> str | None:
        holders = [paragraph, *self.chain(value(paragraph, "pPr/pStyle"))]
        return _first(holders, f"pPr/{path}")

    def of_run(self, run: Element, paragraph: Element) -> dict[str, Element]:
        """Each property of the run by name: its own, else its style's, else its paragraph's."""
        own, inherited = value(run, "rPr/rStyle"), value(paragraph, "pPr/pStyle")
        holders = [run, *self.chain(own), *self.chain(inherited)]
        return {
            each.tag.removeprefix(W): each
            for holder in reversed(holders)
            for properties in children(holder, "rPr")
            for each in properties
        }


class Numbering:
    """Counts paragraphs as Word does: through the whole file, whatever stands between them."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get(f"{W}numId"): each for each in children(root, "num")}
        self._kinds = {k.get(f"{W}abstractNumId"): k for k in children(root, "abstractNum")}
        self._counts: dict[Element, dict[int, int]] = {}
        self._restarted: set[tuple[Element, int]] = set()
        self.unknown_styles: set[str] = set()

    def next_label(self, paragraph: Element) -> tuple[str, Element]:
        """The paragraph's number, if it has one, and the definition of its level."""
        numbered = self._lists.get(self._styles.of_paragraph(paragraph, "numPr/numId"))
        kind = self._kind_of(numbered)
        levels = {_depth(level): level for level in children(kind, "lvl")}
        overrides = {_depth(each): each for each in children(numbered, "lvlOverride")}
        levels |= {n: level for n, each in overrides.items() for level in children(each, "lvl")}
        style = value(paragraph, "pPr/pStyle")
        linked = (n for n, level in levels.items() if style and value(level, "pStyle") == style)
        depth = int(self._styles.of_paragraph(paragraph, "numPr/ilvl") or next(linked, 0))
        if depth not in levels:
            return "", None

        counts = self._counts.setdefault(kind, {})
        restart = value(overrides.get(depth), "startOverride")
        if restart and (numbered, depth) not in self._restarted:
            self._restarted.add((numbered, depth))
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        for outer in range(depth):
            counts.setdefault(outer, _start(levels.get(outer)))
        for inner in [n for n in counts if n > depth]:
            if depth < int(value(levels.get(inner), "lvlRestart") or inner):
                del counts[inner]
        return self._label(levels, depth, counts), levels[depth]

    def _kind_of(self, numbered: Element) -> Element:
        kind = self._kinds.get(value(numbered, "abstractNumId"))
        if link := value(kind, "numStyleLink"):
            return next((k for k in self._kinds.values() if value(k, "styleLink") == link), kind)
        return kind

    def _label(self, levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
        if value(levels[depth], "numFmt") == "bullet":
            return ""
        all_decimal = find(levels[depth], "isLgl") is not None

        def written(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            number, name = counts.get(level, 1), value(levels.get(level), "numFmt") or "decimal"
            if name in ("none", "bullet"):
                return ""
            text = marks.numeral(number, "1" if all_decimal else NUMBER_STYLES.get(name, ""))
            if text is None:
                self.unknown_styles.add(name)
            return text or str(number)

        return re.sub(r"%(\d)", written, value(levels[depth], "lvlText") or "")


def _first(holders: list[Element], path: str) -> str | None:
    return next((found for each in holders if (found := value(each, path)) is not None), None)


def _depth(level: Element) -> int:
    return int(level.get(f"{W}ilvl", 0))


def _start(level: Element) -> int:
    return int(value(level, "start") or 1)
