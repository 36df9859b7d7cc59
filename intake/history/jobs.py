"""Asking for an import, and ending one. `intake.history.worker` carries it out."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, access_team, require_admin
from accounts.models import User
from audit.trail import denied, move, on_failure, record, service
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_choice, clean_email, clean_line
from core.tasks import wake
from intake.history.helpdesk import check_secret, helpdesk_url
from intake.history.models import Import
from intake.history.sources import REFUSALS, clean_ours
from integrations.configuration import save_mailbox
from integrations.models import Mailbox
from integrations.problems import explain
from integrations.vault import seal

# How long a dry run's file or secret waits for the real import.
TRIED_KEPT_FOR = timedelta(days=1)


def imports(actor: User) -> QuerySet[Import]:
    require_admin(actor)
    return Import.objects.select_related("mailbox", "started_by").order_by("-pk")


def access_import(actor: User, import_id: UUID, *, lock: bool = False) -> Import:
    found = imports(actor).filter(pk=import_id)
    job = (found.select_for_update(of=["self"]) if lock else found).first()
    if job is None:
        raise denied(NotFound(), actor=actor)
    return job


@service
def start_import(
    *,
    actor: User,
    source: str,
    mailbox: str,
    team: str = "",
    file: "UploadedFile | None" = None,
    url: str = "",
    secret: str = "",
    ours: Iterable[str] = (),
    dry_run: bool = False,
) -> Import:
    """`team` is for a mailbox that is new."""
    require_admin(actor)
    clean_choice(source, Import.From.values, field="source")
    job = Import(started_by=actor, source=source, ours=clean_ours(ours), dry_run=dry_run)
    job.mailbox = _mailbox(actor, clean_email(mailbox, field="mailbox"), team)
    if source != Import.From.FILE:
        job.name = helpdesk_url(source, url)
        if not (secret := check_secret(secret)):
            raise Invalid("SECRET_REQUIRED", _("Enter the token or key."), field="secret")
        job.secret = seal(secret, destination=job.name)
    elif file is None:
        raise Invalid("FILE_REQUIRED", _("Choose a file."), field="file")
    else:
        job.name = clean_line(PurePath(file.name or "").name[-200:], field="file", limit=200)
        job.file = default_storage.save(f"imports/{job.pk.hex}", file)
        on_failure(partial(default_storage.delete, job.file.name))
    job.save(force_insert=True)
    record("import.queued", actor=actor, target=job, source=source, dry_run=dry_run)
    wake("intake.run_import", str(job.pk))
    return job


def _mailbox(actor: User, address: str, team: str) -> Mailbox:
    if known := Mailbox.objects.filter(address=address).first():
        return known
    values = {"address": address, "team": access_team(actor, Perm.FILE_TICKETS, team)}
    return save_mailbox(actor=actor, values=values)


@service
def confirm_import(*, actor: User, import_id: UUID) -> Import:
    """Do what a dry run said."""
    job = access_import(actor, import_id, lock=True)
    if not job.dry_run:  # a second click
        return job
    if not job.may_be_confirmed:
        raise Conflict("NOT_TRIED", _("This dry run can't be imported. Start a new import."))
    fresh: dict[str, Any] = {"attempt": 0, "done": 0, "total": None, "counts": {}, "problems": []}
    fresh |= {"dry_run": False, "started_by": actor, "due_at": timezone.now()}
    move(job, Import.Status.QUEUED, actor=actor, **fresh)
    wake("intake.run_import", str(job.pk))
    return job


@service
def cancel_import(*, actor: User, import_id: UUID) -> Import:
    """What it has stored stays."""
    job = access_import(actor, import_id, lock=True)
    if job.machine.allows(job.status, Import.Status.CANCELLED):
        move(job, Import.Status.CANCELLED, actor=actor, **let_go(job))
    return job


def let_go(job: Import) -> dict[str, Any]:
    """The fields that drop its secret and its file, which has customers' words."""
    if job.file:
        transaction.on_commit(partial(default_storage.delete, job.file.name))
    return {"file": "", "secret": "", "lease_until": None}


@service
def discard_dry_runs(*, older_than: timedelta = TRIED_KEPT_FOR) -> None:
    tried = Import.objects.filter(status=Import.Status.TRIED).exclude(file="", secret="")
    for job in tried.filter(created_at__lte=timezone.now() - older_than).select_for_update():
        job.write(**let_go(job))


def error_of(job: Import) -> str:
    if job.error_code == "FORBIDDEN":
        return _("Whoever started it is no longer an admin.")
    return str(REFUSALS.get(job.error_code) or explain(job.error_code))
