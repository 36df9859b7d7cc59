"""A Word file as Markdown. Runs in the parser process.

Mammoth converts the structure and ignores most formatting. So the file is first rewritten, until
its plain text says what Word shows.
"""

import io
import re
import zipfile
from typing import Any

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from knowledge.readers import markup
from knowledge.readers.html_appearance import Notes
from knowledge.readers.word_xml import Element, Numbering, Styles, W, find, value

STYLE_MAP = "p[style-name='Title'] => h1.title:fresh"
MAX_TITLE_CHARS = 80
TEXT_PART = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
CONTENT = [W + name for name in ("t", "sym", "tab", "noBreakHyphen", "footnoteReference")]
UNREAD = {
    "{*}chart": "chart",
    "{*}relIds": "SmartArt",
    "{*}oMath": "formula",
    f"{W}altChunk": "file",
}
# Wingdings' ticks, crosses and boxes. As a bullet, one says whether its item applies.
TICK_BULLETS = {"\uf0fc": "✓", "\uf0fb": "✗", "\uf0fe": "☑", "\uf0fd": "☒", "\uf0a8": "☐"}
PAGE_FIELD = re.compile(r"\b(PAGE|NUMPAGES|SECTIONPAGES)\b")
PAGE_NUMBER = re.compile(r"(?i)(page|[第共])? ?\d+ ?页?( ?(of|/|，)? ?共? ?\d+ ?页?)?[-– ]*$")
_PARSER = etree.XMLParser(resolve_entities=False)


def read_word(data: bytes) -> dict[str, Any]:
    notes: Notes = []
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as file, zipfile.ZipFile(rewritten, "w") as copy:
        styles = Styles(_part(file, "word/styles.xml"))
        numbering = Numbering(_part(file, "word/numbering.xml"), styles)
        margins = []
        for name in file.namelist():
            if TEXT_PART.fullmatch(name):
                root = _part(file, name)
                margins += _margin_lines(file, name, root, styles)
                _show_as_seen(root, styles, numbering, notes)
                copy.writestr(name, etree.tostring(root, encoding="utf-8"))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, file.read(name))
    notes += [("numbering", name) for name in sorted(numbering.unknown_styles)]
    html = mammoth.convert_to_html(
        rewritten,
        style_map=STYLE_MAP,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {"src": "picture"}),
    )
    soup = BeautifulSoup(html.value, "html5lib")
    for way_back in soup.select("a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
        way_back.extract()
    _place_title_and_margins(soup, margins, notes)
    return markup.as_markdown(soup, notes)


def _part(file: zipfile.ZipFile, name: str) -> Element:
    return etree.fromstring(file.read(name), _PARSER) if name in file.namelist() else None


def _show_as_seen(root: Element, styles: Styles, numbering: Numbering, notes: Notes) -> None:
    notes += [("pictures", name) for tag, name in UNREAD.items() for _each in root.iter(tag)]
    # A text box is stored twice, and Mammoth drops the result of a simple field.
    etree.strip_elements(root, "{*}Choice", f"{W}moveFrom", with_tail=False)
    etree.strip_tags(root, f"{W}fldSimple")
    for row in root.iter(f"{W}tr"):
        for _skipped in range(min(int(value(row, "trPr/gridBefore") or 0), markup.MAX_SPAN)):
            find(row, "trPr").addnext(etree.Element(f"{W}tc"))
    for paragraph in list(root.iter(f"{W}p")):
        _clean_runs(paragraph, styles, notes)
        gone = any(find(paragraph, f"pPr/rPr/{n}") is not None for n in ("del", "vanish"))
        if not gone or _text(paragraph):
            _write_label(paragraph, *numbering.next_label(paragraph))


def _clean_runs(paragraph: Element, styles: Styles, notes: Notes) -> None:
    dropped = {"hidden_text": "", "struck_text": ""}
    for run in list(paragraph.iter(f"{W}r")):
        if next(run.iterancestors(f"{W}p")) is not paragraph:
            continue
        look = styles.of_run(run, paragraph)
        hidden = _is_on(look, "vanish") or _is_white_on_white(run, look, paragraph, styles)
        if hidden or _is_on(look, "strike") or _is_on(look, "dstrike"):
            dropped["hidden_text" if hidden else "struck_text"] += _text(run)
            etree.strip_elements(run, *CONTENT, f"{W}drawing", f"{W}pict")
            continue
        position = _setting(look, "position")
        if position.isdecimal() and int(position) > 3 and _text(run).strip().isdecimal():
            _set(_child(run, "rPr"), "vertAlign", "superscript")
        elif "vertAlign" in look:
            _set(_child(run, "rPr"), "vertAlign", _setting(look, "vertAlign"))
        font = look["rFonts"].get(f"{W}ascii", "") if "rFonts" in look else ""
        if font.startswith(("Wingdings", "Webdings")):
            _as_symbols(run, font)
    notes += dropped.items()


def _setting(look: dict[str, Element], name: str) -> str:
    return look[name].get(f"{W}val", "") if name in look else ""


def _is_on(look: dict[str, Element], name: str) -> bool:
    return name in look and _setting(look, name) not in ("0", "false", "off")


def _is_white_on_white(
    run: Element, look: dict[str, Element], paragraph: Element, styles: Styles
) -> bool:
    """In a table, a text box or beside a drawing, something else may give it a background."""
    if _setting(look, "color").upper() != "FFFFFF" or {"shd", "highlight"} & set(look):
        return False
    return (
        styles.of_paragraph(paragraph, "shd") is None
        and next(run.iterancestors(f"{W}tc", f"{W}txbxContent"), None) is None
        and next(paragraph.iter(f"{W}drawing", f"{W}pict"), None) is None
        and find(run.getroottree().getroot(), "background") is None
    )


def _as_symbols(run: Element, font: str) -> None:
    """In these fonts "þ" is a ticked box. Mammoth knows their glyphs only as symbols."""
    for text in run.findall(f"{W}t"):
        for character in text.text or "":
            code = {f"{W}font": font, f"{W}char": f"{ord(character):04X}"}
            text.addprevious(etree.Element(f"{W}sym", code))
        run.remove(text)


def _write_label(paragraph: Element, label: str, level: Element) -> None:
    if level is None:
        return
    bullet = value(level, "lvlText") or ""
    if value(level, "numFmt") != "bullet":
        numbers = _child(_child(paragraph, "pPr"), "numPr")
        _set(numbers, "ilvl", "0")
        _set(numbers, "numId", "0")
    elif value(level, "rPr/rFonts", "ascii") == "Wingdings":
        label = TICK_BULLETS.get(bullet, "")
    elif bullet in set("✓✔✗✘×☑☒☐✅❌"):
        label = bullet
    if label and _text(paragraph).strip():
        run = etree.Element(f"{W}r")
        etree.SubElement(run, f"{W}t").text = f"{label} "
        _child(paragraph, "pPr").addnext(run)


def _child(parent: Element, name: str) -> Element:
    if find(parent, name) is None:
        parent.insert(0, etree.Element(W + name))
    return find(parent, name)


def _set(parent: Element, name: str, setting: str) -> None:
    _child(parent, name).set(f"{W}val", setting)


def _text(element: Element) -> str:
    return "".join(each.text or " " for each in element.iter(f"{W}t", f"{W}tab"))


def _margin_lines(file: zipfile.ZipFile, name: str, root: Element, styles: Styles) -> list[str]:
    """The words of the page headers and footers in use, without their page numbers."""
    relations = _part(file, f"word/_rels/{name.removeprefix('word/')}.rels")
    targets = {r.get("Id"): r.get("Target") for r in ([] if relations is None else relations)}
    in_use = {"default"}
    if find(_part(file, "word/settings.xml"), "evenAndOddHeaders") is not None:
        in_use.add("even")
    lines = []
    for reference in root.iter(f"{W}headerReference", f"{W}footerReference"):
        first = {"first"} if find(reference.getparent(), "titlePg") is not None else set()
        target = next((targets.get(v) for k, v in reference.items() if k.endswith("}id")), "")
        part = _part(file, f"word/{(target or '').split('/')[-1]}")
        if part is None or reference.get(f"{W}type") not in in_use | first:
            continue
        etree.strip_elements(part, "{*}Choice", with_tail=False)
        for paragraph in part.iter(f"{W}p"):
            _clean_runs(paragraph, styles, [])
            line = _text(paragraph).strip()
            if PAGE_FIELD.search(etree.tostring(paragraph, encoding="unicode")):
                line = re.sub(r"(?i)\bpage\s*(of\s*)?$", "", PAGE_NUMBER.sub("", line))
            lines.append(" ".join(line.split()).strip("-–|· "))
    return lines


def _place_title_and_margins(soup: BeautifulSoup, margins: list[str], notes: Notes) -> None:
    assert soup.body
    first = soup.body.find(recursive=False)
    if first is None:
        return
    words = first.get_text().strip()
    # Many titles are just a short bold line.
    bold = "".join(each.get_text() for each in first.find_all("strong")).strip()
    following = first.find_next_sibling()
    stands_out = bold == words or (following and re.fullmatch(r"h\d", following.name))
    is_short = 0 < len(words) <= MAX_TITLE_CHARS and words[-1] not in ".。:：!！"
    if first.name == "p" and following and stands_out and is_short:
        first.name, first["class"] = "h1", "title"
    if first.has_attr("class") and first.find_next_sibling("h1"):
        for heading in first.find_all_next(re.compile(r"^h[1-5]$")):
            heading.name = f"h{int(heading.name[1]) + 1}"
    lines = [line for line in dict.fromkeys(margins) if line and line != words]
    notes += [("page_header", line) for line in lines]
    for line in reversed(lines):
        soup.body.insert(int(first.name == "h1"), soup.new_tag("p", string=line))
