"""What is stored says what a reader of the file sees, or the document says why not."""

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from core.errors import Invalid
from core.files import reading
from knowledge.chunking import split_passages
from knowledge.readers import markup, pdf_layout, shown_cells, word
from knowledge.readers.formats import read_file
from knowledge.readers.marks import numeral
from knowledge.readers.number_formats import shown_number
from tests.files.samples import pdf, saved, xlsx

PARSERS = [markup.read_html, word.read_word, pdf_layout.read_pdf, shown_cells.visible_sheets]


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    parsers = {f"{each.__module__}:{each.__name__}": each for each in PARSERS}
    monkeypatch.setattr(reading, "parse_apart", lambda name, data: parsers[name](data))


def read(name, data):
    (source,) = read_file(name, data.encode() if isinstance(data, str) else data)
    return source.text.strip(), dict(source.notes)


def xml(markup):
    return parse_xml(markup.replace(">", f" {nsdecls('w', 'w14')}>", 1))


@pytest.mark.parametrize(
    ("unseen", "code"),
    [
        ("<span hidden>90</span>", "hidden_text"),
        ("<span class=old>90</span>", "hidden_text"),
        ("<span class=d-none>90</span>", "hidden_text"),
        ("<b style='VISIBILITY: hidden !important'>90</b>", "hidden_text"),
        ("<b style='font-size:0px'>90</b>", "hidden_text"),
        ("<b style='position:absolute;left:-9999px'>90</b>", "hidden_text"),
        ("<b id=was>90</b>", "struck_text"),
        ("<del><b>90</b></del>", "struck_text"),
    ],
)
def test_a_page_loses_what_it_hides_or_strikes_out(unseen, code):
    rules = "<style>p .old{display:none} #was{text-decoration:red line-through}</style>"
    assert read("a.html", f"{rules}<p>Within {unseen} 14 days") == ("Within 14 days", {code: "90"})


def test_a_folded_answer_is_kept_and_a_hidden_cell_keeps_its_column():
    page = """<button aria-controls=a>Fees?</button><div id=a hidden>None.</div>
    <link rel=stylesheet href=missing/site.css><style>b{color:red}</style>
    <table><tr><td>A<td>B<td>C<tr><td>1<td style="text-decoration:line-through">2<td>3</table>"""
    text, notes = read("a.html", page)
    assert "None." in text and "| 1 | | 3 |" in text and notes["linked_styles"] == "site.css"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("Within 14<sup>2</sup> days", "Within 14 [2] days"),
        ("$25<span style='vertical-align:super'>1,3</span>.", "$25 [1,3]."),
        ("Up to 5 m<sup>2</sup> by the 1<sup>st</sup>", "Up to 5 m² by the 1st"),
        ("2<sup>1</sup>/<sub>2</sub> kg", "2 1/2 kg"),
        ("<input type=checkbox checked>Fire <input type=checkbox>Flood", "☒ Fire ☐ Flood"),
        ("<ol type=a start=2><li>One<li value=5>Two</ol>", "b. One\n\ne. Two"),
        ("<ul><li><img src=n.png alt='Not covered'>Flood</ul>", "- Not covered Flood"),
    ],
)
def test_marks_keep_their_meaning(html, text):
    assert read("a.html", f"<p>{html}")[0] == text


def test_icons_in_a_table_are_named_or_flagged():
    text, notes = read(
        "a.html",
        """<table><tr><th><h3>Fault</h3><th><h3>Covered</h3>
        <tr><td>Fire<td><svg><title>Yes</title><path/></svg>
        <tr><td>Flood<td><i class="fa fa-times"></i><tr><td>Theft<td><img src=a.png></table>""",
    )
    assert text.splitlines()[2:] == ["| Fire | Yes |", "| Flood | ✗ |", "| Theft | [?] |"]
    assert notes == {"unnamed_icon": "Theft"}


def test_markdown_loses_what_is_struck_out():
    assert read("a.md", "Fee: ~~25~~10, 3~5 or 6~9 days")[0] == "Fee: 10, 3~5 or 6~9 days"


def test_word_loses_what_it_hides_or_strikes_out_also_through_a_style():
    document = docx.Document()
    document.styles.add_style("Staff", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).base_style = document.styles[
        "Staff"
    ]
    paragraph = document.add_paragraph("The fee is ")
    paragraph.add_run("25").font.double_strike = True
    paragraph.add_run("10")
    paragraph.add_run("4").font.superscript = True
    paragraph.add_run(" or nothing", "Aside")
    paragraph.add_run(" for friends").font.color.rgb = RGBColor(255, 255, 255)
    paragraph.add_run(".", "Staff").font.hidden = False
    text, notes = read("a.docx", saved(document))
    assert text == "The fee is 10 [4]."
    assert notes == {
        "hidden_text": "or nothing for friends",
        "struck_text": "25",
        "raised_figure": "10 [4]",
    }


def test_word_keeps_every_kind_of_tick_box():
    document = docx.Document()
    for content in [
        '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
        "<w:sdtContent><w:r><w:t>x</w:t></w:r></w:sdtContent></w:sdt>",
        '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/>'
        "</w:checkBox></w:ffData></w:fldChar><w:instrText>FORMCHECKBOX</w:instrText>"
        '<w:fldChar w:fldCharType="end"/></w:r>',
        '<w:r><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>ü</w:t></w:r>',
        "<w:fldSimple><w:r><w:t>7</w:t></w:r></w:fldSimple>",
    ]:
        paragraph = document.add_paragraph(" Fire")
        paragraph._p.insert(0, xml(content))
    assert read("a.docx", saved(document))[0].split()[::2] == ["☒", "☐", "✓", "7"]


def test_word_numbers_its_clauses_as_it_shows_them():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for n, (kind, label) in enumerate([("chineseCounting", "第%1条"), ("lowerLetter", "(%2)")])
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="11"/></w:lvlOverride>'
    document.part.numbering_part.element.extend(
        [
            xml(f'<w:abstractNum w:abstractNumId="70">{levels}</w:abstractNum>'),
            xml('<w:num w:numId="70"><w:abstractNumId w:val="70"/></w:num>'),
            xml(f'<w:num w:numId="71"><w:abstractNumId w:val="70"/>{restart}</w:num>'),
        ]
    )
    for number, level in [(70, 0), (70, 1), (70, 1), (0, 0), (70, 0), (70, 1), (71, 0), (71, 0)]:
        numbers = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
        document.add_paragraph("x.")._p.get_or_add_pPr().append(xml(numbers))
    for style in ("List Number", None, "List Number"):
        document.add_paragraph("x.", style)
    labels = read("a.docx", saved(document))[0].replace("x.", "").split()
    assert labels == ["第一条", "(a)", "(b)", "第二条", "(a)", "第十一条", "第十二条", "1.", "2."]


def test_numerals():
    written = [
        numeral(*each) for each in [(28, "a"), (49, "I"), (105, "一"), (20, "一"), (21, "①")]
    ]
    assert written == ["bb", "XLIX", "一百零五", "二十", None]


@pytest.mark.parametrize("style", ["Title", "Heading 1", None])
def test_a_word_title_is_no_passage(style):
    document = docx.Document()
    document.add_paragraph("Returns Policy", style)
    document.add_heading("Period", 1)
    document.add_paragraph("Thirty days.")
    (source,) = read_file("a.docx", saved(document))
    passages = split_passages(source.text, title=source.title)
    assert source.title == "Returns Policy"
    assert [(each.section, each.text) for each in passages] == [("Period", "Thirty days.")]


def test_a_word_footer_is_kept_without_its_page_number():
    document = docx.Document()
    document.add_heading("Goodwill", 1)
    document.add_paragraph("Free for 120 days.")
    footer = document.sections[0].footer.paragraphs[0]
    footer.text = "Members only\tPage "
    footer._p.append(xml('<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    document.sections[0].first_page_header.paragraphs[0].text = "Not in use"
    assert read("a.docx", saved(document)) == (
        "# Goodwill\n\nMembers only\n\nFree for 120 days.",
        {"page_header": "Members only"},
    )


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (0.15, "0%", "15%"),
        (0.075, "0.0%", "7.5%"),
        (0.125, "0%", "13%"),
        (1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$1,234.50"),
        (-4, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($4.00)"),
        (4.9, "#,##0.00\\ [$€-407]", "4.90 €"),
        (30, '0" days; at most"', "30 days; at most"),
        (7, 'General"天"', "7天"),
        (0, '0.00;-0.00;"Free"', "Free"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (-2, "0.0", "-2.0"),
        (0.1 + 0.2, "General", "0.3"),
        (42, "00000", "00042"),
        (25000, '0,"k"', "25k"),
        (0.5, "# ?/?", None),
        (5, "[<10]0;0.0", None),
    ],
)
def test_a_number_reads_as_its_format_shows_it(number, number_format, shown):
    assert shown_number(number, number_format) == shown


def test_a_workbook_reads_as_it_shows():
    book = openpyxl.Workbook()
    sheet = book.active
    struck = CellRichText(TextBlock(InlineFont(strike=True), "25"), "10")
    link = '=HYPERLINK("https://shop.test/b","that form")'
    for row in zip(
        "qabcdefg", ["a", struck, 0.15, "this form", link, "old", "secret", "=1+1"], strict=True
    ):
        sheet.append(row)
    sheet["B3"].number_format = "0%"
    sheet["B4"].hyperlink = "https://shop.test/a"
    sheet["B6"].font = Font(strike=True)
    sheet.row_dimensions[7].hidden = True
    book.create_sheet("Notes").append(["Ask Finance"])
    text, notes = read("a.xlsx", saved(book))
    assert text.split("\n\n")[1::2] == [
        "10",
        "15%",
        "this form (https://shop.test/a)",
        "that form (https://shop.test/b)",
    ]
    assert notes == {
        "struck_text": "25; old",
        "hidden_cells": "Sheet!7",
        "uncalculated": "Sheet!B8",
        "other_sheets": "Notes",
        "incomplete_rows": "6; 8",
    }


def test_a_hidden_column_is_not_quoted_but_still_restricts():
    book = openpyxl.Workbook()
    book.active.append(["Country", "Cost", "Our margin"])
    book.active.append(["Spain", 9, 4])
    book.active.column_dimensions["C"].hidden = True
    assert read("a.xlsx", saved(book))[0].endswith("| Spain | 9 |")
    book.active["C1"] = "Internal"
    with pytest.raises(Invalid, match="cannot be internal"):
        read("a.xlsx", saved(book))


def test_a_plain_table_reads_alike_from_each_kind_of_file():
    rows = [["Rates"], [], ["Country", "A", "Days"], ["Spain", "9,50", 3], [], ["Peru", "20", 12]]
    table = "| Country | A | Days |\n| --- | --- | --- |\n| Spain | 9,50 | 3 |\n| Peru | 20 | 12 |"
    lines = "\n".join(";".join(map(str, row)) for row in rows)
    assert (
        read("a.xlsx", xlsx(*rows))
        == read("a.csv", f"sep=;\n{lines}")
        == (f"# Rates\n\n{table}", {})
    )


def test_merged_cells_and_a_second_table():
    rows = [["Zone", "Slow", "Fast"], ["EU", 4, 9], [None, "Free"], [], ["Size", "Fee"], ["XL", 3]]
    text, _notes = read("a.xlsx", xlsx(*rows, merge=["A2:A3", "B3:C3"]))
    assert "| EU | Free | Free |\n\n| Size | Fee |\n| --- | --- |\n| XL | 3 |" in text


@pytest.mark.parametrize(
    ("data", "reason"),
    [("Order no,Total\nA1,5", "list of orders"), ("Zone,Fee\nEU,4,50\nUK,5", "more cells")],
)
def test_a_table_that_would_mislead_is_refused(data, reason):
    with pytest.raises(Invalid, match=reason):
        read("a.csv", data)


def words(*placed):
    return " ".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in placed)


TURNS = {0: "1 0 0 1 0 0", 90: "0 1 -1 0 600 0", 180: "-1 0 0 -1 600 800", 270: "0 -1 1 0 0 800"}
RATES = words(
    (56, 377, "Zone"), (156, 377, "Kind"), (256, 377, "Fee"),
    (56, 350, "North"), (156, 359, "Slow"), (256, 359, "6"), (156, 341, "Fast"), (256, 341, "18"),
    (56, 323, "South"), (156, 323, "Slow"), (256, 323, "25"),
)  # fmt: skip
ACROSS = [(50, 390, 300, 0), (50, 372, 300, 0), (150, 354, 200, 0), (50, 336, 300, 0)]
RULES = [*ACROSS, (50, 318, 300, 0), *((x, 318, 0, 72) for x in (50, 150, 250, 350))]
BORDERS = {
    "strokes": " ".join(f"{x} {y} m {x + w} {y + h} l S" for x, y, w, h in RULES),
    "thin boxes": " ".join(f"{x} {y} {w or 0.5} {h or 0.5} re f" for x, y, w, h in RULES),
    "rows only": " ".join(f"{x} {y} m {x + w} {y} l S" for x, y, w, _h in RULES[1:5]),
    "none": "",
}


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("borders", BORDERS)
def test_a_pdf_table_keeps_its_rows_however_the_page_is_turned(turn, borders):
    drawing = f"{TURNS[turn]} cm {words((50, 420, 'Fees are per parcel.'))} {RATES}"
    for rotate in {0, turn}:
        assert read("a.pdf", pdf(f"{drawing} {BORDERS[borders]}", rotate)) == (
            "Fees are per parcel.\n\n| Zone | Kind | Fee |\n| --- | --- | --- |\n"
            "| North | Slow | 6 |\n| North | Fast | 18 |\n| South | Slow | 25 |",
            {},
        )


def test_a_pdf_table_with_no_lines_and_a_gap_is_flagged():
    assert read("a.pdf", pdf(RATES.replace("56 350", "56 359")))[1] == {"unsure_tables": "1"}


def test_a_pdf_loses_what_it_hides_or_strikes_out():
    drawing = (
        "BT /F 10 Tf 50 700 Td (Pay 25 10 within 30) Tj /F 6 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts "
        "( days.) Tj ET 70 703 m 81 703 l S 50 698.5 m 66 698.5 l S "
        f"q 1 g {words((50, 650, 'White'))} Q q 3 Tr {words((50, 600, 'Unseen'))} Q "
        f"40 540 100 30 re f 1 g {words((50, 550, 'On black'))}"
    )
    assert read("a.pdf", pdf(drawing)) == (
        "Pay 10 within 30 [1] days.\n\nOn black",
        {"hidden_text": "White Unseen", "struck_text": "25", "raised_figure": "30 [1]"},
    )
