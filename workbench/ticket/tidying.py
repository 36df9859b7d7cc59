"""The ticket screen's commands and dialogs for tags, merges and spam."""

from typing import Any

from django.http import HttpResponse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from audit.trail import audited
from desk import merging, tagging
from desk.spam import mark_spam
from tickets.blocking import is_known_customer
from tickets.models import Ticket
from tickets.tags import split_list, tags_in_use
from workbench import badges
from workbench.inbox.selection import Selection
from workbench.links import ticket_url
from workbench.pages import SignedIn
from workbench.ticket.commands import Call

MAX_CANDIDATES = 10
MAX_SUGGESTED_TAGS = 16


def tags(call: Call) -> None:
    with audited():
        tagging.tag_ticket(**call.as_seen, tags=[call.field("tags")])
        was, now = (split_list(call.field(name)) for name in ("were_tags", "customer_tags"))
        if call.ticket.customer_id and was != now:
            tagging.tag_customer(
                actor=call.request.user,
                customer_id=call.ticket.customer_id,
                tags=now,
                expected_tags=was,
            )


def merge(call: Call) -> HttpResponse:
    into = call.id("into")
    merging.merge_ticket(**call.as_seen, into=into)
    url = ticket_url(into) + Selection.of(call.request.GET).query
    return call.leave(url, _("%s was merged into this ticket.") % call.ticket)


def spam(call: Call) -> HttpResponse:
    url = call.next_url()
    mark_spam(**call.as_seen, block=bool(call.field("block")))
    return call.leave(url, _("%s was marked as spam.") % call.ticket)


def not_spam(call: Call) -> None:
    mark_spam(**call.as_seen, spam=False)


def tags_dialog(request: SignedIn, ticket: Ticket) -> dict[str, Any]:
    unused = [tag for tag in tags_in_use(request.user) if tag not in ticket.tags]
    own = ", ".join(tagging.tags_of(ticket.customer_id))
    return {"suggested": unused[:MAX_SUGGESTED_TAGS], "customer_tags": own}


def merge_dialog(request: SignedIn, ticket: Ticket) -> dict[str, Any]:
    """Unfinished tickets first, then the newest."""
    others = Ticket.objects.filter(
        customer=ticket.customer_id,
        team__in=teams_with(request.user, Perm.WORK_TICKETS),
        merged_into=None,
        spam=False,
    )
    found = others.exclude(pk=ticket.pk).order_by("-completed_at", "-pk")[:MAX_CANDIDATES]
    rows = [(each, badges.status_badge(each.status, get_language())) for each in found]
    return {"candidates": rows, "obstacle": not rows}


def spam_dialog(request: SignedIn, ticket: Ticket) -> dict[str, Any]:
    return {"known": is_known_customer(ticket)}
