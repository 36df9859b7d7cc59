import json
from argparse import ArgumentParser
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.access import system_user
from core.commands import ServiceCommand, progress_bar
from knowledge.editing import summary_of
from knowledge.importing import Imported, ImportOutcome, files_at, import_files
from knowledge.indexing import index_versions
from knowledge.models import Status, Version
from knowledge.readers.terms import TERMS, read_terms


class Command(ServiceCommand):
    help = "Import policy files and folders, and index them. Exits with 1 if any file failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--product", dest="products", action="append", help="applies only to this product")
        add("--region", dest="regions", action="append", help="applies only in this region")
        add("--team", dest="teams", action="append", help="only this team (its slug) may read it")
        add("--starts", dest="starts_at", metavar="DATE", help="goes live on this day")
        add("--ends", dest="ends_at", metavar="DATE", help="is last used on this day")
        add("--internal", action="store_const", const=True, help="is never quoted to a customer")
        add("--candidate", action="store_const", const=True, help="waits to be released")
        add("--json", action="store_true", help="print a JSON line for each document")

    def handle(self, *args: Any, **options: Any) -> None:
        terms = read_terms({term: options[term] for term in TERMS if options[term] is not None})
        found = files_at(map(Path, options["paths"]))
        if not found:
            raise CommandError("There is no document in that folder.")
        verbosity = options["verbosity"]
        importing = import_files(actor=system_user(), found=found, terms=terms)
        results = list(progress_bar(verbosity, "documents", desc="Reading", iterable=importing))
        # Failures first: indexing can take long, or stop for want of its model.
        if not options["json"]:
            self._warn(results)
        with progress_bar(verbosity, "passages", desc="Indexing") as bar:
            index_versions(bar.update, wait=True)
        self._report(results, as_json=options["json"])

    def _report(self, results: list[Imported], *, as_json: bool) -> None:
        errors = dict(Version.objects.filter(status=Status.FAILED).values_list("pk", "error"))
        unindexed = {
            result: replace(
                result,
                outcome=ImportOutcome.FAILED,
                code="INDEXING",
                detail=errors[result.version_id],
            )
            for result in results
            if result.version_id is not None and result.version_id in errors
        }
        results = [unindexed.get(result, result) for result in results]
        counts = Counter(result.outcome for result in results)
        if as_json:
            for result in results:
                self.stdout.write(json.dumps(asdict(result)))
        else:
            self._warn(list(unindexed.values()))
            self._tell(results)
            shown = [
                each for each in ImportOutcome if counts[each] or each != ImportOutcome.MISSING
            ]
            self.stdout.write(", ".join(f"{counts[outcome]} {outcome}" for outcome in shown))
        if failed := counts[ImportOutcome.FAILED]:
            raise CommandError(f"{failed} of {len(results)} could not be imported.")

    def _tell(self, results: list[Imported]) -> None:
        """A first version that is simply live needs no explaining."""
        first = Version.objects.filter(number=1, status=Status.AVAILABLE, ends_at=None)
        plain = set(first.values_list("pk", flat=True))
        for result in results:
            if result.is_new and result.version_id not in plain:
                version = Version.objects.defer("text").get(pk=result.version_id or 0)
                self.stderr.write(f"{result.slug}: {summary_of(version.document, version)}", str)

    def _warn(self, results: list[Imported]) -> None:
        for result in results:
            if result.detail:
                place = f"{result.file} ({result.slug})" if result.slug else result.file
                self.stderr.write(f"{place}: {result.outcome}. {result.detail}")
