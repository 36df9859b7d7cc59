"""Loading a shop's export. The browser keeps the file, and sends it again with each correction."""

from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from accounts.access import Perm, require_anywhere
from core.errors import Refusal
from core.files import reading, sheets
from shop.models import Store
from shop.order_cells import Spelling
from shop.order_columns import FIELDS
from shop.order_sheets import MAX_SHEET_BYTES, Report, import_orders
from workbench.pages import SignedIn, require_form

IGNORED = "-"


@require_form
def load(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.MANAGE_ORDERS)
    if request.method != "POST":
        context = {
            "accept": ",".join((*sheets.SUFFIXES, ".txt")),
            "file_limit": MAX_SHEET_BYTES // reading.MEGABYTE,
            "stores": Store.objects.order_by("pk"),
        }
        return render(request, "orders/load.html", context)
    file, form = reading.uploaded_files(request)[0], request.POST
    # A new file starts afresh: the corrections on the page were about the one before.
    kept = QueryDict() if request.headers.get("HX-Trigger") == "sheet" else form
    given: dict[str, Any] = {
        "actor": request.user,
        "filename": file.name,
        "spelling": Spelling(*(kept.get(name, "") for name in ("currency", "decimal", "dates"))),
        "store": form.get("new_store", "").strip() or form.get("store", ""),
        "columns": _corrections(kept),
    }
    report, loads = Report(), "load" in form
    try:
        given["data"] = reading.read_limited(file, MAX_SHEET_BYTES)
        if loads:
            report = import_orders(**given, remember="remember" in form)
            return render(request, "orders/loaded.html", {"report": report})
        report = import_orders(**given, preview=True)
    except Refusal as refusal:
        if loads and "data" in given:
            report = import_orders(**given, preview=True)
        report.problem = refusal
    return render(request, "orders/preview.html", _preview(report))


def _corrections(form: QueryDict) -> dict[str, str]:
    """A select's blank option stands for "as it was read"."""
    pairs = zip(form.getlist("header"), form.getlist("field"), strict=False)
    return {sheets.cell_text(text): name.strip(IGNORED) for text, name in pairs if name}


def _preview(report: Report) -> dict[str, Any]:
    unique = {each.header: each for each in reversed(report.columns) if each.header}
    columns = [each for each in report.columns if unique.get(each.header) is each]
    first = [each for each in columns if each.must_be_settled]
    first += [e for e in columns if e.chosen or (e.field and (e.example or not report.orders))]
    first += [each for each in columns if each.holds_money and each not in first]
    return {
        "report": report,
        "columns": first,
        "others": [each for each in columns if each not in first],
        "labels": [(name, str(field.label)) for name, field in FIELDS.items()],
        "orders": [order.summary() for order in report.first_orders],
        "ignored": IGNORED,
    }
