"""HTML and Word as Markdown. Runs in the parser process."""

import io
import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

NOT_CONTENT = (
    "head, title, script, style, template, noscript, nav, svg, iframe, select, "
    "body > footer, [role=navigation], [role=contentinfo], "
    "del, s, strike"  # A struck-out figure must not be quoted as policy.
)
WORD_STYLES = "p[style-name='Title'] => h1:fresh"
MAX_SPAN = 100


def read_html(data: bytes) -> dict[str, str]:
    # html5lib closes the paragraphs, list items and cells that HTML allows to be left open.
    soup = BeautifulSoup(data.decode(), "html5lib")
    title = soup.title.get_text() if soup.title else ""
    for element in soup.select(NOT_CONTENT):
        element.extract()
    content = soup.find("main") or soup
    for table in content.find_all("table"):
        _square(soup, table)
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
    return {"title": title, "text": re.sub(r"\n{3,}", "\n\n", converter.convert_soup(content))}


def read_word(data: bytes) -> dict[str, str]:
    import mammoth

    def no_image(image: Any) -> list[Any]:
        return []

    html = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=WORD_STYLES,
        include_embedded_style_map=False,
        convert_image=no_image,
    )
    return read_html(html.value.encode())


def _square(soup: BeautifulSoup, table: Tag) -> None:
    """Repeat merged cells, so that each row reads alone and no value slips a column."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    if table.find(["table", "h1", "h2", "h3"]) or len(rows) == 1:
        # A table that only lays out the page must not flatten the page into one line.
        for row in rows:
            for part in (row, *row.find_all(["td", "th"], recursive=False)):
                part.name = "div"
        table.name = "div"
        return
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
        row.clear()
        row.extend(cells)


def _span(cell: Tag, name: str) -> int:
    value = str(cell.attrs.pop(name, "1"))
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1
