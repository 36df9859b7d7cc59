"""Who may approve what. Asked at approval, and again just before the executor acts."""

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.access import Perm, amount_limit, can
from accounts.models import User
from core.errors import Forbidden
from core.money import format_money
from shop.models import Coupon, Order
from tickets.choices import ActionKind
from tickets.models import Action
from tickets.states import COMMITTED


def approval_error(user: User, action: Action) -> Forbidden | None:
    """Why this user may not approve this action, or None if they may."""
    if user.is_system or not can(user, Perm.WORK_TICKETS, action.team_id):
        return Forbidden()
    if action.needs_supervisor and not can(user, Perm.SUPERVISE, action.team_id):
        return Forbidden("SUPERVISOR_REQUIRED", _("Only a supervisor may decide this ticket."))
    if action.kind == ActionKind.REPLY:
        return None
    if not can(user, Perm.APPROVE_ACTIONS, action.team_id):
        return Forbidden()
    order = _order_of(action)
    currency = action.currency or (order.currency if order else "")
    limit = amount_limit(user, action.team_id, currency) if _value(action) else None
    if limit is not None and _value(action) + _given_earlier(action, currency) > limit:
        detail = _("You may approve up to %s on one order. Hand this off to a supervisor.")
        return Forbidden("OVER_LIMIT", detail % format_money(limit, currency))
    return None


def _order_of(action: Action) -> Order | None:
    return action.order or action.ticket.order


def _value(action: Action) -> int:
    """A reshipment is worth its order, and a percentage coupon that share of it."""
    order = _order_of(action)
    if action.amount or order is None:
        return action.amount or 0
    if action.kind == ActionKind.RESHIP:
        return order.total
    coupon = Coupon.objects.filter(code=action.payload.get("coupon", "")).first()
    return order.total * (coupon.percent_off or 0) // 100 if coupon else 0


def _given_earlier(action: Action, currency: str) -> int:
    """A limit is for the whole order, or two half refunds would get round it."""
    related = Q(ticket=action.ticket, order=None)
    if order := _order_of(action):
        related |= Q(order=order)
    earlier = Action.objects.filter(related, status__in=COMMITTED, currency__in=[currency, ""])
    if action.status in COMMITTED:  # A failed one that is retried comes after them all.
        earlier = earlier.filter(pk__lt=action.pk)
    return sum(map(_value, earlier.exclude(connector=Action.ELSEWHERE).exclude(kind="reply")))
