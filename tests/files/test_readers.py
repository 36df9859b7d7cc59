import io
import json
from datetime import UTC, datetime
from pathlib import Path

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from core.files import reading
from knowledge.readers.formats import read_file
from tests.files.samples import word, xlsx, zip_of_zeros

DATA = Path(__file__).parent / "data"
PDF = (DATA / "returns.pdf").read_bytes()
SCAN = (DATA / "scanned.pdf").read_bytes()


def one(name, data):
    (source,) = read_file(name, data.encode() if isinstance(data, str) else data)
    return source


def refusal(name, data):
    with pytest.raises(Refusal) as caught:
        one(name, data)
    return f"{caught.value.code} {caught.value.detail}"


def joined(*pdfs):
    whole, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    for pdf in pdfs:
        whole.import_pages(pypdfium2.PdfDocument(pdf))
    whole.save(file)
    return file.getvalue()


def test_markdown_is_named_by_its_path_and_titled_by_its_heading():
    source = one("EU/退货 Policy.MD", "# Returns\r\n\r\n30 days.<!-- really 45 -->")
    assert (source.slug, source.title) == ("eu-退货-policy", "Returns")
    assert (source.text, source.terms) == ("# Returns\n\n30 days.", {})


def test_front_matter_gives_title_scope_and_dates():
    source = one(
        "a.md",
        "---\nSlug: returns\ntitle：退货\nproduct: X1, X2\nregions: [NO]\ninternal: yes\n"
        "layout: page\nstarts: 2030-03-01T09:00+08:00\nends: 2030-03-31\n---\nText",
    )
    assert (source.slug, source.title, source.text.strip()) == ("returns", "退货", "Text")
    assert source.terms == {
        "products": ["X1", "X2"],
        "regions": ["NO"],
        "internal": True,
        "starts_at": datetime(2030, 3, 1, 1, tzinfo=UTC),
        "ends_at": datetime(2030, 4, 1, tzinfo=UTC),
    }


@pytest.mark.parametrize(
    ("matter", "reason"),
    [
        ("internal: true\nText", "no closing line"),
        ("title: Returns: EU\ninternal: true\n---", "valid YAML"),
        ("internal: perhaps\n---", "true or false"),
        ("ends: 01/02/2030\n---", "such as 2027-03-01"),
        ("products: {a: b}\n---", "list of names"),
        ("title: " + "[" * 600 + "\n---", "valid YAML"),
    ],
    ids=range(6),
)
def test_faulty_front_matter_is_never_ignored(matter, reason):
    assert reason in refusal("a.md", f"---\n{matter}\nText")


def test_a_rule_at_the_top_is_not_front_matter():
    assert "30 days" in one("a.md", "---\n\nReturn within 30 days.\n\n---\nMore").text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
def test_text_in_the_usual_encodings(encoding):
    text = "退貨政策\n\n簽收後七日內可以退貨，運費由買家負擔。"
    source = one("a.txt", text.encode(encoding))
    assert (source.title, source.text) == ("退貨政策", text)


def test_html_keeps_the_content_and_drops_the_page_around_it():
    source = one(
        "a.html",
        """<title>Fees</title><nav>Home</nav><script>x()</script><h2>By
        region</h2><p>Now <s>$9</s><b>$5</b>, <a href="#top">see</a> <img src=x>below
        <table><tr><td>Region<td>Kind<td>Fee<tr><td rowspan=2>EU<td>a|b<td>5
        <tr><td colspan=2>free</table>""",
    )
    assert source.title == "Fees"
    assert source.text.strip().splitlines() == [
        "## By region",
        "",
        "Now $5, see below",
        "",
        "| Region | Kind | Fee |",
        "| --- | --- | --- |",
        r"| EU | a\|b | 5 |",
        "| EU | free | free |",
    ]


def test_a_layout_table_does_not_flatten_the_page():
    source = one("a.html", "<table><tr><td><h1>Returns</h1><p>One<p>Two<tr><td>Three</table>")
    assert source.text.split("\n\n") == ["# Returns", "One", "Two", "Three"]


def test_word_keeps_headings_and_tables_but_not_what_is_struck_out():
    source = one("a.docx", word())
    assert source.title == "Warranty"
    assert "## 期限\n\nChargers are covered for 24 months" in source.text
    assert source.text.endswith("| Model | Months |\n| --- | --- |\n| X1 | 24 |\n| X2 | 24 |")


def test_pdf_keeps_pages_headings_and_tables_but_not_running_lines():
    source = one("a.pdf", PDF)
    first, second, third = source.text.split("\f")
    assert source.title == "Returns policy"
    assert "## Time limit\n\nYou may return any unused product within 30 days of delivery." in first
    assert "Keep the box.\nInclude the cable." in first
    assert "| Europe | €4.90 | Free when the product is faulty or when we sent the wrong" in second
    assert "| China |  | Always free |" in second
    assert third.startswith("## 退货运费\n\n")
    assert "运费由用户自行承担，请在签收后七日内提出申请，并保持商品及其包装完好。" in third
    assert "handbook" not in source.text and "Page" not in source.text


def test_a_scanned_page_among_others_is_reported():
    assert one("a.pdf", joined(PDF, SCAN)).warning.endswith("were not read: 4.")


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("a.pdf", SCAN, "FILE_SCANNED"),
        ("a.pdf", (DATA / "encrypted.pdf").read_bytes(), "FILE_ENCRYPTED"),
        ("a.pdf", PDF[:2000], "FILE_CORRUPT"),
        ("a.docx", b"PK\x03\x04 cut short", "FILE_CORRUPT"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "FILE_ENCRYPTED"),
        ("a.html", b"<span>" * 2000 + b"deep", "FILE_TOO_COMPLEX"),
        ("a.doc", b"old", "FILE_TYPE"),
        ("a.md", b"---\ntitle: Empty\n---\n", "FILE_EMPTY"),
        ("a.md", PDF, "FILE_NOT_TEXT"),
        ("a.csv", b"title\na\n", "SHEET_COLUMNS"),
        ("a.jsonl", b"[" * 100_000, "FILE_CORRUPT"),
    ],
    ids=range(11),
)
def test_an_unreadable_file_says_why(name, data, code):
    assert refusal(name, data).startswith(code)


def test_limits(monkeypatch):
    assert "more than 1000 pages" in refusal("a.pdf", joined(*[SCAN] * 1001))
    monkeypatch.setattr(reading, "MAX_UNPACKED_BYTES", reading.MEGABYTE)
    assert "unpacks to more than" in refusal("a.docx", zip_of_zeros(2 * reading.MEGABYTE))
    monkeypatch.setattr(reading, "MAX_PARSE_SECONDS", 0)
    assert refusal("a.pdf", PDF).startswith("FILE_TOO_COMPLEX")


def test_questions_and_answers_read_alike_from_each_kind_of_file():
    rows = [
        ("问题", "答案", "产品"),
        ("能退货吗？", "可以。", "X1"),
        ("Why?", "", ""),
        ("Days?", 30, ""),
    ]
    lines = [json.dumps(dict(zip(["Question", "Answer", "product"], r, strict=True))) for r in rows]
    sources = [
        one("faq.xlsx", xlsx(*rows)),
        one("faq.csv", "\n".join(";".join(map(str, row)) for row in rows).encode("gbk")),
        one("faq.jsonl", "\n".join(["", *lines[1:]])),
    ]
    for source in sources:
        assert source.text == "## 能退货吗？ (X1)\n\n可以。\n\n## Days?\n\n30"
        assert source.warning.endswith("left out: 3.")


def test_an_internal_row_is_not_published_with_the_rest():
    assert "Row 3: One question" in refusal("a.csv", "q,a,internal\na,b,no\nc,d,yes\n")


def test_each_row_with_an_id_is_a_document_and_fails_alone():
    data = '{"id": 7, "title": null, "text": "a\u2028b"}\n{"id": \n{"id": "A.b", "text": ["x"]}\n'
    good, broken, mistyped = read_file("a.jsonl", data.encode())
    assert (good.slug, good.title, good.text) == ("7", "", "a\u2028b")
    assert (broken.detail[:6], mistyped.detail[:6]) == ("Row 2:", "Row 3:")


PIECES = ["---\n", "title", "ends", "id", "text", "q", "a", ":", ",", '"', "\n", *"{}[]1 退*&!"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["a.md", "a.txt", "a.csv", "a.jsonl"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_is_read_or_refused(name, pieces):
    try:
        assert read_file(name, "".join(pieces).encode())
    except Refusal as refused:
        assert refused.detail != refused.code
