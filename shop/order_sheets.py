"""Orders from a shop's CSV or XLSX export. A file is loaded whole or not at all."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from django.db.models import Q
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import audited, record
from core.database import advisory_lock
from core.errors import Invalid, Refusal
from core.files import reading, sheets
from core.inputs import clean_choice, clean_line
from shop import order_columns
from shop.models import Order, SheetLayout, Store
from shop.order_cells import Spelling
from shop.orders import BATCH_ROWS, save_orders, store_named
from shop.rows import OrderRow, read_each, read_order
from shop.sheet_columns import ColumnReading, columns_of, refuse_unsettled, watched_rows
from shop.sheet_orders import order_of, rows_by_order

# Shopify writes about 400 bytes a row.
MAX_SHEET_BYTES = 60 * reading.MEGABYTE
MAX_ORDERS_SHOWN = 8
MAX_NUMBERS_NAMED = 5


@dataclass
class Report:
    """How a file was read. In a preview, `problem` is what would stop it."""

    columns: list[ColumnReading] = field(default_factory=list)
    spelling: Spelling = field(default_factory=Spelling)
    notices: list[str] = field(default_factory=list)
    orders: int = 0
    first_orders: list[OrderRow] = field(default_factory=list)
    saved: int = 0
    problem: Refusal | None = None


def import_orders(
    *,
    actor: User,
    data: bytes,
    filename: str,
    spelling: Spelling,
    store: str = "",
    columns: Mapping[str, str] | None = None,
    remember: bool = False,
    preview: bool = False,
) -> Report:
    """`columns` gives a header's field, or "" to ignore it. A new `store` is made."""
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    reading.check_size(data, MAX_SHEET_BYTES)
    name = clean_line(store, field="store", limit=120, required=False) or Store.DEFAULT
    sheet = _Sheet(_known_store(name), spelling, columns or {})
    try:
        sheet.read(data, filename)
        if preview:
            for order, _row in read_each(sheet.orders(), read_order, key="number"):
                if len(sheet.report.first_orders) < MAX_ORDERS_SHOWN:
                    sheet.report.first_orders.append(order)
    except Invalid as refusal:
        if not preview:
            raise
        sheet.report.problem = refusal
    if not preview:
        _load(actor, sheet, name, remember=remember)
    return sheet.report


@audited()
def _load(actor: User, sheet: "_Sheet", store_name: str, *, remember: bool) -> None:
    advisory_lock("orders")
    store, report = _known_store(store_name) or _new_store(store_name), sheet.report
    rows = (order | {"store": store.slug} for order in sheet.orders())
    report.saved = save_orders(actor=actor, rows=rows)
    if erased := report.orders - report.saved:
        report.notices.append(_("Left out, as their customers were erased: %d.") % erased)
    if remember:
        settled = asdict(report.spelling) | {"columns": sheet.chosen}
        layout, _new = SheetLayout.objects.update_or_create(
            store=store, header_digest=sheet.digest, defaults=settled
        )
        record("sheetlayout.saved", actor=actor, target=layout, store_id=store.pk)


def _known_store(name: str) -> Store | None:
    by_slug = Store.objects.filter(slug=name).first()
    return by_slug or Store.objects.filter(Q(name__iexact=name) | Q(slug=slugify(name))).first()


def _new_store(name: str) -> Store:
    if slugify(name) == Store.DEFAULT:
        return store_named(Store.DEFAULT)
    slug = slugify(name)[:40]
    if not slug or Store.objects.filter(slug=slug).exists():
        slug = f"store-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return Store.objects.create(slug=slug, name=name)


class _Sheet:
    def __init__(self, store: Store | None, spelling: Spelling, chosen: Mapping[str, str]) -> None:
        for name in filter(None, chosen.values()):
            clean_choice(name, order_columns.FIELDS, field="column")
        self.store, self.chosen, self.digest = store, dict(chosen), ""
        self.report = Report(spelling=spelling)
        self.spelling = spelling
        self.grouped: list[list[sheets.Row]] = []

    def read(self, data: bytes, filename: str) -> None:
        tables = sheets.tables_in(data, filename=filename, fit=self._fit)
        if not tables:
            raise sheets.no_header(order_columns.missing_from({}))
        best = max(tables, key=lambda table: self._fit(table.header))
        asked = set(self.chosen)
        self._recall(best.header)
        rows = sheets.within_limit(self._rows(tables, best))
        if unknown := asked - {text for table in tables for text in table.header}:
            detail = _("The file has no column “%s”.") % min(unknown)[:80]
            raise Invalid("UNKNOWN_COLUMN", detail, field="column")
        refuse_unsettled(self.report.columns)
        given = self.report.spelling
        currency = given.currency or order_columns.usual_currency(best.header)
        self.spelling = Spelling(currency, given.decimal, given.dates).settled_by(rows)
        self.grouped = rows_by_order(rows)
        self.report.orders = len(self.grouped)
        unread = [each.header for each in self.report.columns if each.holds_money]
        self._note(_("Columns of money that are not read: %s."), unread, most=len(unread))

    def orders(self) -> Iterator[dict[str, Any]]:
        unpaid, doubted, nameless, taken = [], [], [], []
        each = (order_of(rows, self.spelling) for rows in self.grouped)
        while batch := list(islice(each, BATCH_ROWS)):
            unpaid += [order["number"] for order in batch if order["payment"] == "unpaid"]
            doubted += [order["number"] for order in batch if order["doubted"]]
            nameless += [order["number"] for order in batch if not order["customer_email"]]
            taken += self._held_by_others(batch)
            yield from batch
        self._note(_("Not paid, so nothing can be refunded: %s."), unpaid)
        self._note(
            _("The file doesn't show what was paid and kept, so nothing can be refunded: %s."),
            doubted,
        )
        self._note(_("No mail address, so found by number, phone or buyer id: %s."), nameless)
        self._note(
            _(
                "These take the numbers of other customers' orders, which are then hidden: %s. "
                "If they are another shop's, load each shop's file into a store of its own."
            ),
            taken,
        )

    def _fit(self, header: Sequence[str]) -> int:
        places = order_columns.places_in(header, self.chosen)
        whole = not order_columns.missing_from(places)
        # With no known name at all, a person still needs the widest row to choose from.
        named = len(places) + whole * len(order_columns.FIELDS)
        return named * sheets.EXCEL_COLUMNS + (0 if places else sum(map(bool, header)))

    def _recall(self, header: Sequence[str]) -> None:
        """What was saved for such files fills in what this load leaves open."""
        self.digest = hashlib.sha256("\n".join(sorted(filter(None, header))).encode()).hexdigest()
        layouts = SheetLayout.objects.filter(store=self.store, header_digest=self.digest)
        if self.store and (saved := layouts.first()):
            taken = set(self.chosen.values()) - {""}
            kept = {text: name for text, name in saved.columns.items() if name not in taken}
            self.chosen = kept | self.chosen
            given = asdict(self.report.spelling)
            self.report.spelling = Spelling(**{n: v or getattr(saved, n) for n, v in given.items()})

    def _rows(self, tables: Sequence[sheets.Table], best: sheets.Table) -> Iterator[sheets.Row]:
        found = [(each, order_columns.places_in(each.header, self.chosen)) for each in tables]
        whole = [each for each in found if not order_columns.missing_from(each[1])]
        for table, places in whole or [each for each in found if each[0] is best]:
            columns = columns_of(table, places, self.chosen)
            self.report.columns += columns
            rows = watched_rows(table, places, columns)
            if not whole:
                list(islice(rows, MAX_ORDERS_SHOWN))  # for the examples
                raise sheets.no_header(order_columns.missing_from(places))
            yield from rows

    def _held_by_others(self, batch: Sequence[Mapping[str, Any]]) -> list[str]:
        if not self.store:
            return []
        given = {each["number"].upper(): each["customer_email"].lower() for each in batch}
        known = Order.objects.filter(store=self.store, replaced=False, number__among=list(given))
        owners = known.exclude(customer_email="").values_list("number", "customer_email")
        return [number for number, email in owners if given[number] not in ("", email)]

    def _note(self, text: str, names: Sequence[str], most: int = MAX_NUMBERS_NAMED) -> None:
        if names:
            listed = ", ".join(names[:most])
            more = _("%(listed)s and %(count)d more")
            values = {"listed": listed, "count": len(names) - most}
            self.report.notices.append(text % (more % values if len(names) > most else listed))
