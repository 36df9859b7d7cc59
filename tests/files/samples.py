"""Small files of each kind, written by the libraries that other programs use for them."""

import io
import zipfile

import docx
import openpyxl


def xlsx(*rows, merge=(), **other_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merge:
        book.active.merge_cells(cells)
    for name, sheet_rows in other_sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in sheet_rows:
            sheet.append(row)
    return saved(book)


def word():
    document = docx.Document()
    document.add_heading("Warranty", 0)
    document.add_heading("期限", 2)
    paragraph = document.add_paragraph("Chargers are covered for ")
    paragraph.add_run("12 ").font.strike = True
    paragraph.add_run("24 months").bold = True
    table = document.add_table(rows=3, cols=2)
    for cell, text in zip(table._cells, ["Model", "Months", "X1", "24", "X2", ""], strict=True):
        cell.text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    return saved(document)


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def zip_of_zeros(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(size))
    return file.getvalue()


def pdf(drawing, rotate=0):
    """One page that runs these drawing operators, with Helvetica as /F."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Rotate {rotate}"
        f"/Resources{font}/Contents 4 0 R>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
