import csv
import datetime
import io
import sys

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from core.files import reading, sheets
from core.files.sheets import Column, csv_lines, read_rows
from tests.files.samples import saved, xlsx, zip_of_zeros

COLUMNS = [
    Column("question", ["问题"]),
    Column("answer", ["答案", "reply"]),
    Column("topic", required=False),
]
QUESTION, ANSWER = "可以退货吗？", "可以, 七天内; 免运费。"


def read(data, filename="faq.csv"):
    rows = read_rows(data, filename=filename, columns=COLUMNS)
    return [(row.number, row["question"], row["answer"]) for row in rows]


def refusal(data, filename="faq.csv"):
    with pytest.raises(Refusal) as caught:
        read(data, filename)
    return f"{caught.value.code} {caught.value.detail}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_any_usual_encoding_and_separator(encoding, separator):
    text = f'问题{separator}答案\r\n{QUESTION}{separator}"{ANSWER}"\r\n'
    assert read(text.encode(encoding)) == [(2, QUESTION, ANSWER)]


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    text = 'Our FAQ, 2026\n\nNotes; ANSWER（必填） ;Question:\nx;"two\nlines";a\n;;\n;d;c\n'
    assert read(text.encode()) == [(4, "a", "two\nlines"), (6, "c", "d")]


def test_the_first_listed_name_wins():
    assert read(b"reply,answer,question\nold,new,q\n") == [(2, "q", "new")]


def test_every_visible_sheet_with_the_header_is_read():
    data = xlsx(
        ["FAQ"],
        [None, "Question", "Answer"],
        [None, "a", 0.1 + 0.2],
        [None, "b", None],
        merge=["C3:C4"],
        notes=[["Read me"]],
        hidden=[["question", "answer"], ["old", "old"]],
        中文=[["问题", "答案"], [30, datetime.date(2026, 3, 1)]],
    )
    assert read(data, "FAQ.XLSX") == [(3, "a", "0.3"), (4, "b", "0.3"), (2, "30", "2026-03-01")]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "FILE_EMPTY"),
        (b"question,answer\n,\n", "no rows"),
        (b"question,text\na,b\n", "needs: answer / 答案"),
        (b"question,answer,Answer\na,b,c\n", "Row 1: Two columns"),
        (b"question,answer\na,yes, within 7 days\n", "Row 2: It has more cells"),
        (b'question,answer\na,b\nc,"d\ne,f\n', "Row 3: A quotation mark"),
        (b"question,answer\na,#REF!\n", "formula error #REF!"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "FILE_NOT_TEXT"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused(data, reason):
    assert reason in refusal(data)


def test_limits(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 2)
    monkeypatch.setattr(reading, "MAX_UNPACKED_BYTES", reading.MEGABYTE)
    assert "more than 2 rows" in refusal(b"question,answer\n" + b"a,b\n" * 3)
    assert "rows or columns" in refusal(b"question,answer\na,b" + b"," * 20_000)
    assert "unpacks to more than 1 MB" in refusal(zip_of_zeros(2 * reading.MEGABYTE), "a.xlsx")
    assert "larger than 25 MB" in refusal(bytes(reading.MAX_FILE_BYTES + 1))
    assert "FILE_CORRUPT" in refusal(b"question,answer\na,b\n", "a.xlsx")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
@pytest.mark.parametrize("far_corner", ["XFD1048576", "CV500000"])
def test_a_tiny_workbook_that_spans_a_vast_area_costs_only_itself(far_corner):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[far_corner] = "x"
    assert "FILE_TOO_COMPLEX" in refusal(saved(book), "a.xlsx")


def test_written_text_never_runs_as_a_formula():
    text = "".join(csv_lines([["=1+1", " @SUM(A1)", "-2+3", "\t=x", -2, None, '说 "好",\n']]))
    assert text.startswith("\ufeff")
    assert list(csv.reader(io.StringIO(text[1:]))) == [
        ["'=1+1", "' @SUM(A1)", "'-2+3", "'\t=x", "-2", "", '说 "好",\n']
    ]


cell = st.text(alphabet='ab退货,;\t"\n ', max_size=12).map(lambda text: f"x{text}y")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=4))
def test_what_is_written_reads_back(pairs):
    data = "".join(csv_lines([("question", "answer"), *pairs])).encode()
    assert [row[1:] for row in read(data)] == pairs
