"""Saved replies: everybody keeps their own, and supervisors keep the team's."""

import re
from collections.abc import Mapping

from django.db.models import Q, QuerySet

from accounts.access import Perm, access_team, require, require_anywhere, teams_with
from accounts.models import User
from audit.trail import denied, record, service
from core.database import advisory_lock
from core.errors import NotFound
from core.inputs import clean_line, clean_text
from core.money import format_money
from desk.approval import MAX_REPLY_CHARS
from shop.models import Order
from tickets.addresses import one_line
from tickets.models import Ticket
from workbench.models import SavedReply

FIELDS = (
    *("customer", "agent", "ticket", "order", "items", "total", "address", "placed_on"),
    *("tracking", "tracking_url", "carrier", "shipped_on", "expected_on", "delivered_on"),
)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def visible_replies(user: User) -> QuerySet[SavedReply]:
    teams = teams_with(user, Perm.WORK_TICKETS)
    return SavedReply.objects.filter(Q(owner=user) | Q(team_id__in=teams))


def reply_to_change(actor: User, reply_id: int) -> SavedReply:
    reply = visible_replies(actor).filter(pk=reply_id).first()
    if reply is None:
        raise denied(NotFound(), actor=actor)
    if reply.team_id:
        require(actor, Perm.SUPERVISE, reply.team_id)
    return reply


@service
def save_reply(
    *, actor: User, title: str, body: str, team: str = "", reply_id: int | None = None
) -> SavedReply:
    """`team` is the slug of the team that shares it; without one it is the actor's own."""
    require_anywhere(actor, Perm.WORK_TICKETS)
    reply = SavedReply() if reply_id is None else reply_to_change(actor, reply_id)
    reply.team = access_team(actor, Perm.SUPERVISE, team) if team else None
    reply.owner = None if team else actor
    reply.title = clean_line(title, field="title", limit=120)
    reply.body = clean_text(body, field="body", limit=MAX_REPLY_CHARS)
    if reply_id is None and (same := _already_saved(actor, reply)):
        return same
    reply.save()
    record("saved_reply.saved", actor=actor, target=reply)
    return reply


def _already_saved(actor: User, reply: SavedReply) -> SavedReply | None:
    """A double click sends the form twice, perhaps at the same moment."""
    advisory_lock(f"saved replies of {actor.pk}")
    alike = SavedReply.objects.filter(owner=reply.owner, team=reply.team)
    return alike.filter(title=reply.title, body=reply.body).first()


@service
def delete_reply(*, actor: User, reply_id: int) -> None:
    reply = reply_to_change(actor, reply_id)
    record("saved_reply.deleted", actor=actor, target=reply)
    reply.delete()


def fields_of(ticket: Ticket, agent: User) -> dict[str, str]:
    values = {"customer": ticket.customer_name, "agent": agent.name, "ticket": str(ticket)}
    return values | (_order_fields(ticket.order) if ticket.order else {})


def _order_fields(order: Order) -> dict[str, str]:
    shipments = list(order.shipments.all())

    def of_shipments(name: str, between: str = ", ") -> str:
        values = (str(value) for each in shipments if (value := getattr(each, name)))
        return between.join(dict.fromkeys(values))

    return {
        "order": order.number,
        "items": order.items,
        "total": format_money(order.total, order.currency),
        "address": one_line(order.address),
        "placed_on": str(order.placed_on or ""),
        "delivered_on": str(order.delivered_on or ""),
        "tracking": of_shipments("tracking") or order.tracking,
        "tracking_url": of_shipments("url", " "),
        "carrier": of_shipments("carrier"),
        "shipped_on": of_shipments("shipped_on"),
        "expected_on": of_shipments("expected_on"),
    }


def filled_in(reply: SavedReply, fields: Mapping[str, str]) -> str:
    """A placeholder without a value stays, so that the agent sees the gap."""
    return _PLACEHOLDER.sub(lambda match: fields.get(match[1]) or match[0], reply.body)
