"""Makes a page's text say what its reader sees. Runs in the parser process."""

import re

import css_inline
from bs4 import BeautifulSoup, NavigableString, Tag

from knowledge.readers import marks

Notes = list[tuple[str, str]]

MAX_ICON_CHARS = 40
# What the common style sheets call it, for a page that was saved without them.
HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden"}
SHOWN_WHEN_WIDE = re.compile(r"d-(sm|md|lg|xl)-(?!none)|(sm|md|lg|xl):(block|flex|inline|table)")
STRIKING_CLASSES = {"line-through", "text-decoration-line-through", "strikethrough"}
ZERO = re.compile(r"0*\.?0+[a-z%]*")
OFF_SCREEN = re.compile(r"-\d{4,}px|-\d{3,}r?em")
ICON_NAMES = {
    "✓": re.compile(r"\b(check|checkmark|tick)\b"),
    "✗": re.compile(r"\b(times|xmark|cross|close|(bi|icon)-x)\b"),
}
LIST_STYLES = {
    **dict.fromkeys(["lower-alpha", "lower-latin"], "a"),
    **dict.fromkeys(["upper-alpha", "upper-latin"], "A"),
    **dict.fromkeys(["cjk-ideographic", "simp-chinese-informal"], "一"),
    "lower-roman": "i",
    "upper-roman": "I",
}
BLOCKS = ["p", "li", "td", "th", "dd", "dt", "div", "h1", "h2", "h3", "h4", "h5", "h6", "body"]


def styled_page(html: str, notes: Notes) -> BeautifulSoup:
    """The page with its own style rules written on each element. Nothing is fetched."""
    # html5lib closes the paragraphs, list items and cells that HTML allows to be left open.
    soup = BeautifulSoup(html, "html5lib")
    for link in soup.find_all("link"):
        if "stylesheet" in link.extract().get_attribute_list("rel"):
            notes.append(("linked_styles", str(link.get("href", "")).split("?")[0].split("/")[-1]))
    if not soup.style:
        return soup
    return BeautifulSoup(css_inline.inline(str(soup), link_tags="remove"), "html5lib")


def show_as_seen(content: Tag, notes: Notes) -> None:
    _drop_unseen(content, notes)
    for box in content.select("input[type=checkbox i], input[type=radio i]"):
        box.replace_with(f"{marks.TICKED if box.has_attr('checked') else marks.UNTICKED} ")
    for icon in content.select("img, svg, i, span"):
        _name_icon(icon, notes)
    for element in content.find_all():
        _set_apart(element, notes)
    for numbered in content.find_all("ol"):
        _number(numbered)
    content.smooth()


def _style(element: Tag) -> dict[str, str]:
    written = str(element.get("style", "")).lower().replace("!important", "")
    pairs = (rule.partition(":") for rule in written.split(";"))
    return {name.strip(): value.strip() for name, _colon, value in pairs}


def _classes(element: Tag) -> list[str]:
    return element.get_attribute_list("class")


def _drop_unseen(content: Tag, notes: Notes) -> None:
    # A folded answer or a tab is one click away, so it is part of the page.
    panels = {
        name.lstrip("#")
        for attribute in ("aria-controls", "data-target", "data-bs-target")
        for control in content.select(f"[{attribute}]")
        for name in str(control[attribute]).split()
    }
    for element in content.find_all():
        if element.decomposed or element.name in ("html", "body"):
            continue
        opens = element.get("id") in panels or element.get("role") == "tabpanel"
        code = "hidden_text" if not opens and _is_hidden(element) else ""
        if code := code or ("struck_text" if _is_struck(element) else ""):
            notes.append((code, element.get_text(" ")))
            if element.name in ("td", "th"):  # The cells beside it must keep their columns.
                element.clear(decompose=True)
            else:
                element.decompose()


def _is_hidden(element: Tag) -> bool:
    style, classes = _style(element), _classes(element)
    if display := style.get("display"):
        if display == "none":
            return True
    elif element.get("hidden") not in (None, "until-found") or (
        HIDING_CLASSES.intersection(classes) and not any(map(SHOWN_WHEN_WIDE.match, classes))
    ):
        return True
    flat = any(ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height"))
    return bool(
        style.get("visibility") in ("hidden", "collapse")
        or style.get("color") == "transparent"
        or ZERO.fullmatch(style.get("opacity", ""))
        or (flat and style.get("overflow") == "hidden")
        or (ZERO.fullmatch(style.get("font-size", "")) and not element.select("[style*=font]"))
        or any(OFF_SCREEN.fullmatch(style.get(side, "")) for side in ("left", "top"))
    )


def _is_struck(element: Tag) -> bool:
    style = _style(element)
    lines = style.get("text-decoration", "") + style.get("text-decoration-line", "")
    return (
        element.name in ("del", "s", "strike")
        or "line-through" in lines
        or not STRIKING_CLASSES.isdisjoint(_classes(element))
    )


def _name_icon(icon: Tag, notes: Notes) -> None:
    """A small picture beside words, or in a cell, often says yes or no."""
    is_picture = icon.name in ("img", "svg")
    if not is_picture and (icon.get_text().strip() or icon.find(["img", "svg"])):
        return
    block = icon.find_parent(BLOCKS)
    if block is None:
        return
    title = icon.title.get_text() if icon.title else ""
    name = str(icon.get("alt") or icon.get("aria-label") or icon.get("title") or title).strip()
    if re.search(r"(?i)\.(png|gif|jpe?g|svg|webp)$", name):
        name = ""
    classes = " ".join(_classes(icon))
    name = name or next((mark for mark, words in ICON_NAMES.items() if words.search(classes)), "")
    row, in_cell = icon.find_parent("tr"), icon.find_parent(["td", "th"])
    icon.clear()
    beside_words = block.name not in ("body", "div") and block.get_text().strip()
    if name and (in_cell or (beside_words and len(name) <= MAX_ICON_CHARS)):
        icon.replace_with(f" {name} ")
    elif row and in_cell and not in_cell.get_text().strip() and (is_picture or classes):
        notes.append(("unnamed_icon", row.get_text(" ")))
        icon.replace_with("[?]")
    elif icon.name == "img":
        file = str(icon.get("src", "")).split("?")[0].split("/")[-1]
        notes.append(("pictures", name or file))


def _set_apart(element: Tag, notes: Notes) -> None:
    position = {"sup": "super", "sub": "sub"}.get(element.name) or _style(element).get(
        "vertical-align"
    )
    if position not in ("super", "sub") or element.name in BLOCKS or element.parent is None:
        return
    text, before = element.get_text(), str(element.find_previous(string=True) or "")
    block = element.find_parent(BLOCKS)
    if block and block.get_text().lstrip().startswith(text.strip()) and not before[-1:].isdigit():
        before = ""
    if position == "sub" and not before[-1:].isdigit():
        return
    following = element.next_sibling.get_text() if element.next_sibling else ""
    notes += marks.doubts(text, before)
    element.replace_with(NavigableString(marks.raised(text, before, following)))


def _number(numbered: Tag) -> None:
    """Markdown counts only 1, 2, 3, so other lists become paragraphs with their own labels."""
    css = _style(numbered)
    named = css.get("list-style-type") or css.get("list-style", "")
    style = LIST_STYLES.get(named) or str(numbered.get("type", "1"))
    items = numbered.find_all("li", recursive=False)
    step = -1 if numbered.has_attr("reversed") else 1
    if style == "1" and step == 1 and not any(item.has_attr("value") for item in items):
        return
    number = _whole(numbered.get("start"), 1 if step == 1 else len(items))
    for item in items:
        number = _whole(item.get("value"), number)
        first = item.find(string=re.compile(r"\S"))
        if first:
            first.insert_before(f"{marks.numeral(number, style) or number}. ")
        item.name = "div"
        number += step
    numbered.name = "div"


def _whole(written: object, otherwise: int) -> int:
    return int(str(written)) if re.fullmatch(r"\d{1,6}", str(written)) else otherwise
