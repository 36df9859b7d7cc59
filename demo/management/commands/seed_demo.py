from argparse import ArgumentParser
from typing import Any

from ai_runs.models import AIRun, RunStatus
from core.commands import ServiceCommand, progress_bar
from core.encoders.model_cache import ModelMissing
from core.tasks import without_waking
from demo.identity import DOMAIN, LOGINS
from demo.passwords import set_demo_password
from demo.seeding import seed_demo
from desk.drafting import process_run
from knowledge.indexing import index_versions


class Command(ServiceCommand):
    help = "Load the invented demo shop into an empty database, and print its sign-ins."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-history", action="store_true", help="Skip the synthetic past.")
        parser.add_argument(
            "--draft", action="store_true", help="Draft the open tickets now, without a worker."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self.verbosity = options["verbosity"]
        self.missing = ""
        seed_demo(index=self._index, with_history=not options["no_history"])
        if self.missing:
            self.stderr.write(f"The policies are waiting to be indexed. {self.missing}")
        if options["draft"]:
            queued = AIRun.objects.filter(status=RunStatus.QUEUED).values_list("pk", flat=True)
            with without_waking():
                for run_id in progress_bar(
                    self.verbosity, "tickets", desc="Drafting", iterable=queued
                ):
                    process_run(run_id)
        password = set_demo_password()
        self.stdout.write("The demo shop, Pellwick Electronics, is invented. Sign in as:")
        self.stdout.write("\n".join(f"  {login}@{DOMAIN}" for login in LOGINS))
        self.stdout.write(f"Password: {password}")

    def _index(self) -> None:
        """Without the embedder the demo still starts, and agents can answer by hand."""
        if self.missing:
            return
        try:
            with progress_bar(self.verbosity, "passages", desc="Indexing") as bar:
                index_versions(bar.update)
        except ModelMissing as missing:
            self.missing = missing.detail
