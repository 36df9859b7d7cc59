"""What the mail and sandbox pages show."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import User
from audit.trail import record
from core.errors import NotFound
from delivery.models import SandboxEntry
from intake.access import set_aside_mail
from integrations.models import Connector, Mail, Subscription

SHOWN = 50


@dataclass(frozen=True)
class MailOverview:
    set_aside: QuerySet[Mail]
    set_aside_count: int
    automatic: QuerySet[Mail]
    endpoints: list[Connector | Subscription]  # for admins only


def mail_overview(*, actor: User) -> MailOverview:
    require_anywhere(actor, Perm.SUPERVISE)
    record("mail.listed", actor=actor)
    automatic = Mail.objects.exclude(automatic="").exclude(size=0).defer("raw")
    automatic = automatic.filter(ticket__team_id__in=teams_with(actor, Perm.SUPERVISE))
    endpoints: list[Connector | Subscription] = []
    if actor.is_superuser:
        endpoints = [*Connector.objects.all(), *Subscription.objects.all()]
    return MailOverview(
        set_aside=set_aside_mail(actor).order_by("pk")[:SHOWN],
        set_aside_count=set_aside_mail(actor).count(),
        automatic=automatic.order_by("-pk")[:SHOWN],
        endpoints=endpoints,
    )


def sandbox_entries(*, actor: User) -> QuerySet[SandboxEntry]:
    if not settings.SANDBOX:
        raise NotFound()
    require_anywhere(actor, Perm.VIEW_TICKETS)
    record("sandbox.listed", actor=actor)
    entries = SandboxEntry.objects.filter(
        action__ticket__team_id__in=teams_with(actor, Perm.VIEW_TICKETS),
        action__ticket__erased_at=None,
    )
    return entries.select_related("action__ticket", "action__approved_by").order_by("-pk")[:SHOWN]
