"""Whether a mailbox works. Only the delivery role can open its secrets, so it does the trying."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from integrations.models import Mail, Mailbox
from integrations.problems import Trouble

_HAS_SERVER = ~Q(imap_host="", smtp_host="")


def connected_mailboxes() -> QuerySet[Mailbox]:
    """Those whose servers let us in, or which have none and have been delivered mail."""
    delivered = Mail.objects.filter(mailbox=OuterRef("pk"), ticket__imported_at=None)
    works = (_HAS_SERVER & Q(tested_at__isnull=False)) | (~_HAS_SERVER & Exists(delivered))
    return Mailbox.objects.filter(works, enabled=True, imap_problem="", smtp_problem="")


def try_servers(mailbox: Mailbox) -> dict[str, str]:
    """Sign in to "imap" and "smtp", as far as they are set. Gives each one's problem, or ""."""
    from integrations import imap, smtp  # pages import this module, and connect to nothing

    problems = {}
    for side, server in {"imap": imap, "smtp": smtp}.items():
        if getattr(mailbox, f"{side}_host"):
            try:
                with server.session(mailbox):
                    problems[side] = ""
            except Trouble as trouble:
                problems[side] = trouble.problem.value
    return problems


def try_saved_mailboxes() -> None:
    for mailbox in Mailbox.objects.filter(_HAS_SERVER, enabled=True, tested_at=None):
        found = {f"{side}_problem": problem for side, problem in try_servers(mailbox).items()}
        unedited = Mailbox.objects.filter(pk=mailbox.pk, updated_at=mailbox.updated_at)
        unedited.update(tested_at=timezone.now(), **found)
