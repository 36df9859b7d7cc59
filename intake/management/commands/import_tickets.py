import json
import os
import sys
from collections import Counter
from collections.abc import Iterable
from getpass import getpass
from pathlib import Path
from time import sleep
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.access import system_user
from core.commands import ServiceCommand, progress_bar
from core.inputs import clean_email
from intake.history import sources, summary
from intake.history.helpdesk import Helpdesk, check_secret, helpdesk_url
from intake.history.importing import Step, import_history
from intake.management.mailboxes import mailbox_for
from integrations.models import Mailbox
from integrations.problems import Trouble

SECRET = "SIGNOFF_IMPORT_SECRET"
AGAIN = "What was imported stays. Run the same command to go on."


class Command(ServiceCommand):
    help = "Import past tickets from mail files, Zendesk or Freshdesk. Nothing is drafted or sent."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        what = "an mbox, a Maildir, Zendesk's JSON export, or a ZIP or folder of them"
        add("paths", nargs="*", type=Path, metavar="PATH", help=what)
        add("--mailbox", required=True, metavar="ADDRESS", help="our own address")
        add("--team", default="", help="for a new mailbox; default: the first team")
        ours = "another address that we answered from, or an @domain; may be repeated"
        add("--ours", action="append", default=[], metavar="ADDRESS", help=ours)
        api = parser.add_mutually_exclusive_group().add_argument
        api("--zendesk", metavar="URL", help=f"read its API, with the token in ${SECRET}")
        api("--freshdesk", metavar="URL", help=f"read its API, with the key in ${SECRET}")
        add("--dry-run", action="store_true", help="say what would happen, and change nothing")
        add("--json", action="store_true", help="print a JSON line for each ticket")

    def handle(self, *args: Any, paths: list[Path], dry_run: bool, **options: Any) -> None:
        if missing := [str(path) for path in paths if not path.exists()]:
            raise CommandError(f"No such file or folder: {', '.join(missing)}")
        helpdesk, ours = _helpdesk(paths, options), sources.clean_ours(options["ours"])
        address = clean_email(options["mailbox"], field="--mailbox")
        if dry_run and not Mailbox.objects.filter(address=address).exists():
            mailbox = Mailbox(pk=0, address=address)
        else:
            mailbox = mailbox_for(self, address, options["team"])
        named = {path: str(path) for path in paths}
        source = (
            sources.from_files(named, mailbox, ours=ours, host=helpdesk.host)
            if paths
            else sources.from_api(helpdesk)
        )
        steps = import_history(
            actor=system_user(),
            mailbox=mailbox,
            source=source,
            fetch=helpdesk.fetch,
            dry_run=dry_run,
        )
        counts: Counter[str] = Counter()
        try:
            self._follow(steps, counts, options)
        except Trouble as trouble:
            raise CommandError(f"{helpdesk.host}: {trouble.problem.label} {AGAIN}") from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'A file'}: {error.strerror}. {AGAIN}") from None
        except KeyboardInterrupt:
            raise CommandError(f"Stopped. {AGAIN}") from None
        lines = ["A dry run: nothing was changed."] if dry_run else []
        lines += [f"{label}: {count}" for label, count in summary.added(counts)]
        lines += [f"Left out: {count} ({label})" for label, count in summary.left_out(counts)]
        (self.stderr if options["json"] else self.stdout).write("\n".join(lines), style_func=str)

    def _follow(self, steps: Iterable[Step], counts: Counter[str], options: dict[str, Any]) -> None:
        told = set()
        with progress_bar(options["verbosity"], "records") as bar:
            for step in steps:
                counts.update(step.counts)
                bar.total = step.position.total
                bar.update(step.position.done - bar.n)
                for place, why in step.problems:
                    self.stderr.write(f"{place}: {why.label}.")
                for each in step.results if options["json"] else ():
                    if each.ticket_id is None or each.ticket_id not in told:
                        told.add(each.ticket_id)
                        ticket_id = each.ticket_id and str(each.ticket_id)
                        self.stdout.write(json.dumps({"ticket_id": ticket_id, "new": each.new}))
                self.stdout.flush()


def _helpdesk(paths: list[Path], options: dict[str, Any]) -> Helpdesk:
    kind = "freshdesk" if options["freshdesk"] else "zendesk"
    if options["freshdesk"] if paths else not options[kind]:
        raise CommandError("Give files to import, or else --zendesk or --freshdesk.")
    if not options[kind]:
        return Helpdesk(kind, "", "", sleep)
    url, secret = helpdesk_url(kind, options[kind]), os.environ.get(SECRET, "")
    if not (secret or paths):
        if not sys.stdin.isatty():
            raise CommandError(f"Put the helpdesk's token or key in {SECRET}.")
        secret = getpass(f"Token or key for {url}: ")
    return Helpdesk(kind, url, check_secret(secret), sleep)
