"""HTML as Markdown. Runs in the parser process."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from knowledge.readers.html_appearance import Notes, show_as_seen, styled_page

NOT_CONTENT = (
    "head, script, style, template, noscript, nav, iframe, select, "
    "body > footer, [role=navigation], [role=contentinfo]"
)
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
MAX_SPAN = 100


def read_html(data: bytes) -> dict[str, Any]:
    notes: Notes = []
    return as_markdown(styled_page(data.decode(), notes), notes)


def as_markdown(soup: BeautifulSoup, notes: Notes) -> dict[str, Any]:
    title = "".join(each.extract().get_text() for each in soup.select("title:not(svg title)")[:1])
    for element in soup.select(NOT_CONTENT):
        element.extract()
    content = soup.select_one("main:not([hidden])") or soup
    show_as_seen(content, notes)
    for table in content.find_all("table"):
        _square(soup, table, notes)
    # Emphasis marks would end up in quotes to customers.
    converter = MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        strip=["img", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        wrap=True,
        wrap_width=None,
    )
    for link in content.find_all("a"):
        if not str(link.get("href", "")).startswith(("https://", "http://", "mailto:")):
            link.attrs = {}
    text = re.sub(r"\n{3,}", "\n\n", converter.convert_soup(content))
    return {"title": title, "text": re.sub(r"(?<=\S)  +(?=\S)", " ", text), "notes": notes}


def _lays_out_the_page(table: Tag, rows: list[Tag]) -> bool:
    """A heading alone in its cell names a column. With text under it, it starts a section."""
    cells = [row.find_all(["td", "th"], recursive=False) for row in rows]
    if len(rows) < 2 or max(map(len, cells)) < 2 or table.get("role") == "presentation":
        return True
    with_heading = (cell for row in cells for cell in row if cell.find(HEADINGS))
    return any(len(cell.find_all([*HEADINGS, "p", "li"])) > 2 for cell in with_heading)


def _square(soup: BeautifulSoup, table: Tag, notes: Notes) -> None:
    """Repeat merged cells, so that each row reads alone and no value slips a column."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    is_layout = _lays_out_the_page(table, rows)
    if is_layout or table.find("table"):
        if not is_layout:
            notes.append(("nested_table", rows[0].get_text(" ")))
        # A table that only lays out the page must not flatten the page into one line.
        for row in rows:
            for part in (row, *row.find_all(["td", "th"], recursive=False)):
                part.name = "div"
        table.name = "div"
        return
    # Word marks several rows as the header, and Markdown has room for one.
    for group in table.find_all(["thead", "tbody", "tfoot"], recursive=False):
        group.unwrap()
    carried: dict[tuple[int, int], str] = {}

    def repeats(row: int, column: int) -> list[Tag]:
        cells: list[Tag] = []
        while (row, column + len(cells)) in carried:
            cells.append(soup.new_tag("td", string=carried.pop((row, column + len(cells)))))
        return cells

    for y, row in enumerate(rows):
        cells = repeats(y, 0)
        for cell in row.find_all(["td", "th"], recursive=False):
            for text in cell.find_all(string=re.compile(r"\|")):
                text.replace_with(text.replace("|", r"\|"))
            height, width = _span(cell, "rowspan"), _span(cell, "colspan")
            words = cell.get_text(" ", strip=True)
            for dy, dx in ((dy, dx) for dy in range(height) for dx in range(width) if dy or dx):
                carried[y + dy, len(cells) + dx] = words
            cells += [cell, *repeats(y, len(cells) + 1)]
        for heading in row.find_all(HEADINGS):
            heading.name = "p"
        row.clear()
        row.extend(cells)


def _span(cell: Tag, name: str) -> int:
    value = str(cell.attrs.pop(name, "1"))
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1
