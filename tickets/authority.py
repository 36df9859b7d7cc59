"""Who may approve what. Asked at approval, and again just before the executor acts."""

from django.utils.translation import gettext as _

from accounts.access import Perm, amount_limit, can
from accounts.models import User
from core.errors import Forbidden
from core.money import format_money
from tickets.choices import ActionKind
from tickets.models import Action
from tickets.states import COMMITTED


def objection(user: User, action: Action) -> Forbidden | None:
    """Why this user may not approve this action, or None if they may."""
    if user.is_system or not can(user, Perm.WORK_TICKETS, action.team_id):
        return Forbidden()
    if action.needs_supervisor and not can(user, Perm.SUPERVISE, action.team_id):
        return Forbidden("SUPERVISOR_REQUIRED", _("Only a supervisor may decide this ticket."))
    if action.kind == ActionKind.REPLY:
        return None
    if not can(user, Perm.APPROVE_ACTIONS, action.team_id):
        return Forbidden()
    if not _value(action):
        return None
    limit = amount_limit(user, action.team_id, action.currency)
    if limit is not None and _value_with_earlier(action) > limit:
        detail = _("You may approve up to %s on one order. Hand this off to a supervisor.")
        return Forbidden("OVER_LIMIT", detail % format_money(limit, action.currency))
    return None


def _value(action: Action) -> int:
    if action.kind == ActionKind.RESHIP and action.order:
        return action.order.total
    return action.amount or 0


def _value_with_earlier(action: Action) -> int:
    """A limit is for the whole order, or two half refunds would get round it."""
    peers = action.order.actions.all() if action.order else action.ticket.actions.filter(order=None)
    earlier = peers.filter(status__in=COMMITTED, currency=action.currency, pk__lt=action.pk)
    return _value(action) + sum(map(_value, earlier.exclude(connector=Action.ELSEWHERE)))
