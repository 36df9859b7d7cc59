"""The owner's answer to what an import noticed: a repeated document, or a file that has gone."""

from datetime import datetime
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from audit.trail import record, service
from core.errors import Conflict
from core.inputs import clean_choice
from knowledge.access import access_document
from knowledge.documents import disable_document, publish_version, release_version
from knowledge.lifecycle import lock_versions
from knowledge.models import Document, Status
from knowledge.scheduling import locked_timeline


class Decision(models.TextChoices):
    REPLACE = "replace"
    KEEP = "keep"
    DISCARD = "discard"


@service
def settle_document(*, actor: User, slug: str, decision: str) -> Document:
    """Keep this document, discard it, or have it replace the one that it repeats."""
    document = access_document(actor, slug, edit=True)
    clean_choice(decision, Decision.values, field="decision")
    lock_versions([pk for pk in (document.pk, document.repeats_id) if pk])
    document.refresh_from_db()
    repeated, held = document.repeats, locked_timeline(document).held
    if not (repeated and held) and (decision == Decision.REPLACE or not document.file_gone):
        raise Conflict("NOTHING_TO_SETTLE", _("This has been settled already."))
    if document.file_gone:
        document.file_gone, document.folder = False, ""
    if decision == Decision.DISCARD:
        # It stays marked as a repeat, so that importing its file again makes nothing live.
        document.save(update_fields=["file_gone", "folder"])
        disable_document(actor=actor, slug=slug, reason=_("Discarded after an import."))
    else:
        document.repeats = None
        document.save(update_fields=["repeats", "file_gone", "folder"])
        if repeated and held:
            version = release_version(actor=actor, slug=slug, number=held[-1].number)
            if decision == Decision.REPLACE:
                _give_way(actor, repeated, document, version.start)
    record("document.settled", actor=actor, target=document, decision=decision)
    return document


def _give_way(actor: User, old: Document, new: Document, start: datetime) -> None:
    access_document(actor, old.slug, edit=True)
    Document.objects.filter(pk=old.pk).update(file_gone=False, folder="")
    reason, line = _("Replaced by %s.") % new.slug, locked_timeline(old)
    if start <= timezone.now():
        if old.versions.exclude(status=Status.DISABLED).exists():
            disable_document(actor=actor, slug=old.slug, reason=reason)
        return
    for later in line.declared:
        if later.start >= start:
            disable_document(actor=actor, slug=old.slug, reason=reason, number=later.number)
    if last := locked_timeline(old).at(start):
        words: dict[str, Any] = {"title": last.title, "text": last.text, "based_on": last.number}
        publish_version(actor=actor, slug=old.slug, ends_at=start, then_stop=True, **words)
