from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.access import system_user
from core.commands import ServiceCommand
from core.files import reading, spellings
from shop.order_cells import Spelling
from shop.order_sheets import import_coupons, import_orders


class Command(ServiceCommand):
    help = "Load orders or coupons from a CSV or XLSX file: all of its rows, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE")
        add("--coupons", action="store_true", help="the file lists coupons")
        add("--currency", default="", help="for rows that name none, or only a sign such as $")
        add("--decimal", default="", choices=spellings.DECIMAL_MARKS, help="the decimal mark")
        add("--dates", default="", choices=spellings.DATE_ORDERS, help="how to read 01/02/2027")

    def handle(self, *args: Any, file: Path, coupons: bool, **options: Any) -> None:
        try:
            with file.open("rb") as opened:
                data = reading.read_limited(opened)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        load = import_coupons if coupons else import_orders
        spelling = Spelling(options["currency"], options["decimal"], options["dates"])
        saved = load(actor=system_user(), data=data, filename=file.name, spelling=spelling)
        self.stdout.write(f"{'Coupons' if coupons else 'Orders'} saved: {saved}")
