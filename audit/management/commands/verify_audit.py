from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from audit.published import DIGEST, digest_file, digests_in, label, publish
from audit.seals import seal_events
from audit.verification import Tampered, verify
from core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Check that no sealed audit event was changed, removed or added. Exits 1 if one was."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--digest",
            action="append",
            default=[],
            metavar="NUMBER:DIGEST",
            help="a digest kept elsewhere; may be repeated",
        )
        parser.add_argument("--digests", type=Path, metavar="FILE", help="a file of such digests")

    def handle(self, *args: Any, digest: list[str], digests: Path | None, **options: Any) -> None:
        if wrong := [each for each in digest if not DIGEST.fullmatch(each)]:
            raise CommandError(f"{wrong[0]} is not NUMBER:DIGEST.", returncode=2)
        kept = digests_in(" ".join(digest))
        if digests:
            found = digests_in(digests.read_text(errors="replace")) if digests.is_file() else []
            if not found:
                raise CommandError(f"{digests} is not a file with digests in it.", returncode=2)
            kept += found
        if digest_file().exists():
            kept += digests_in(digest_file().read_text())

        kept = list(set(kept))
        try:
            result = verify(kept)
        except Tampered as error:
            raise CommandError(f"The audit log does not verify. {error}") from error
        # Only now, so that nothing is ever chained onto a broken log by this command.
        new = seal_events()
        publish(new)

        batches = result.last.number if result.last else 0
        self.stdout.write(
            f"The audit log verifies: {result.events} events in {batches} batches, "
            f"checked against {len(kept)} digests kept outside the database."
        )
        if result.pruned_through:
            self.stdout.write(
                f"Retention removed the events of batches 1 to {result.pruned_through}."
            )
        if new:
            self.stdout.write(f"Sealed {sum(seal.event_count for seal in new)} newer events.")
        if last := (new[-1] if new else result.last):
            self.stdout.write(f"Latest digest, to keep elsewhere: {label(last)}")
