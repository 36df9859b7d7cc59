from typing import Any

from django.core.management.base import CommandError

from core.commands import ServiceCommand, progress_bar
from knowledge.indexing import index_versions
from knowledge.lifecycle import follow_schedule
from knowledge.models import Status, Version


class Command(ServiceCommand):
    help = "Index the policies that are waiting, and re-index all if the embedder has changed."

    def handle(self, *args: Any, **options: Any) -> None:
        waiting = Version.objects.filter(status=Status.PROCESSING)
        before = list(waiting.values_list("pk", flat=True))
        with progress_bar(options["verbosity"], "passages", desc="Indexing") as bar:
            index_versions(bar.update, wait=True)
        follow_schedule()
        failed = Version.objects.filter(status=Status.FAILED, pk__in=before)
        self.stdout.write(f"Indexed {len(before) - len(failed)} versions.")
        if failed:
            raise CommandError("\n".join(f"{version}: {version.error}" for version in failed))
