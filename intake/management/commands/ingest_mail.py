import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from accounts.access import system_user
from core.commands import ServiceCommand
from core.errors import Refusal
from core.inputs import clean_email
from intake.inbound import receive_mail
from intake.management.mailboxes import mailbox_for
from integrations.models import Mail, Mailbox
from mail.files import mail_files, read_mails


class Command(ServiceCommand):
    help = "File the mails in .eml files, mbox files and folders, as if they had just arrived."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--mailbox", required=True, metavar="ADDRESS", help="our own address")
        parser.add_argument("--team", default="", help="for a new mailbox; default: the first team")
        parser.add_argument("--json", action="store_true", help="print a JSON line for each mail")

    def handle(self, *args: Any, **options: Any) -> None:
        if missing := [str(path) for path in options["paths"] if not path.exists()]:
            raise CommandError(f"No such file or folder: {', '.join(missing)}")
        files = [file for path in options["paths"] for file in mail_files(path)]
        if not files:
            raise CommandError("No .eml or mbox file was found.")
        address = clean_email(options["mailbox"], field="--mailbox")
        mailbox = mailbox_for(self, address, options["team"])
        counts: Counter[str] = Counter()
        for row in self._ingest(mailbox, files):
            outcome, detail = _outcome(row)
            counts[outcome] += 1
            line = f"{row['file']}: {outcome}: {detail}"
            self.stdout.write(json.dumps(row) if options["json"] else line)
            if options["json"] and outcome in ("refused", "set aside"):
                self.stderr.write(line)
        summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        if counts["refused"]:
            raise CommandError(summary)
        self.stderr.write(summary, style_func=str)

    def _ingest(self, mailbox: Mailbox, files: list[Path]) -> Iterator[dict[str, Any]]:
        actor = system_user()
        for file in files:
            try:
                for name, raw in read_mails(file, limit=settings.MAX_MAIL_BYTES):
                    try:
                        row = receive_mail(actor=actor, mailbox=mailbox, raw=raw).summary()
                    except Refusal as refusal:
                        row = {"ticket_id": None, "error": refusal.detail}
                    yield {"file": name, **row}
            except OSError as error:
                yield {"file": str(file), "ticket_id": None, "error": error.strerror}


def _outcome(row: dict[str, Any]) -> tuple[str, str]:
    if "error" in row:
        return "refused", row["error"]
    if "set_aside" in row:
        return "set aside", str(Mail.Reason(row["set_aside"]).label)
    kind = "duplicate" if row["duplicate"] else "automatic" if row["automatic"] else "filed"
    return kind, f"ticket {row['ticket_id']}"
