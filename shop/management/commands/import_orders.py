from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.access import system_user
from core.commands import ServiceCommand
from core.files import reading, spellings
from shop.coupon_sheets import import_coupons
from shop.order_cells import Spelling
from shop.order_columns import choices_in
from shop.order_sheets import MAX_SHEET_BYTES, Report, import_orders


class Command(ServiceCommand):
    help = "Load orders or coupons from a CSV or XLSX file: all of its rows, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE")
        add("--coupons", action="store_true", help="the file lists coupons")
        add("--currency", default="", help="for rows that name none, or only a sign such as $")
        add("--decimal", default="", choices=spellings.DECIMAL_MARKS, help="the decimal mark")
        add("--dates", default="", choices=spellings.DATE_ORDERS, help="how to read 01/02/2027")
        add("--store", default="", help="whose orders these are, if you have several shops")
        add(
            "--column",
            action="append",
            default=[],
            metavar="HEADER=FIELD",
            help="what a column holds; HEADER= ignores it",
        )
        add("--remember", action="store_true", help="keep these options for files like this one")
        add("--preview", action="store_true", help="show how the file is read, and load nothing")

    def handle(self, *args: Any, file: Path, coupons: bool, **options: Any) -> None:
        try:
            with file.open("rb") as opened:
                data = reading.read_limited(opened, MAX_SHEET_BYTES)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        spelling = Spelling(options["currency"], options["decimal"], options["dates"])
        sheet: Any = {"actor": system_user(), "data": data, "filename": file.name}
        sheet["spelling"] = spelling
        choices = {name: options[name] for name in ("store", "remember", "preview")}
        if coupons and (options["column"] or any(choices.values())):
            raise CommandError("--store, --column, --remember and --preview are for orders.")
        if coupons:
            self.stdout.write(f"Coupons saved: {import_coupons(**sheet)}")
            return
        report = import_orders(**sheet, **choices, columns=choices_in(options["column"]))
        if options["preview"]:
            self._show(report)
        for notice in report.notices:
            self.stdout.write(notice)
        if report.problem:
            raise report.problem
        done = f"read: {report.orders}" if options["preview"] else f"saved: {report.saved}"
        self.stdout.write(f"Orders {done}")

    def _show(self, report: Report) -> None:
        for column in report.columns:
            if column.field or column.example:
                self.stdout.write(f"{column.header}: {column.field or '(not read)'}")
        for order in report.first_orders:
            self.stdout.write("  ".join(order.summary().values()))
