"""Who may approve what. Asked at approval, and again just before the executor acts."""

from django.db.models import Q, Sum
from django.utils.translation import gettext as _

from accounts.access import Perm, amount_limit, can
from accounts.models import User
from core.errors import Forbidden
from core.money import format_money
from shop.ledger import ENDED
from shop.models import Coupon, Order, Refund
from tickets.choices import MAIL_KINDS, ActionKind
from tickets.lines import frozen_lines, worth
from tickets.models import Action
from tickets.states import COMMITTED


def approval_error(user: User, action: Action) -> Forbidden | None:
    """Why this user may not approve this action, or None if they may."""
    if user.is_system or not can(user, Perm.WORK_TICKETS, action.team_id):
        return Forbidden()
    if action.needs_supervisor and not can(user, Perm.SUPERVISE, action.team_id):
        return Forbidden("SUPERVISOR_REQUIRED", _("Only a supervisor may decide this ticket."))
    if action.kind in MAIL_KINDS:
        return None
    if not can(user, Perm.APPROVE_ACTIONS, action.team_id):
        return Forbidden()
    if action.ticket.unverified:
        detail = _("This may not come from the customer. Check that it does, and vouch for it.")
        return Forbidden("UNVERIFIED_SENDER", detail)
    return _limit_error(user, action)


def _limit_error(user: User, action: Action) -> Forbidden | None:
    order, value = _order_of(action), _value(action)
    currency = action.currency or (order.currency if order else "")
    limit = None if value == 0 else amount_limit(user, action.team_id, currency)
    if limit is None:
        return None
    if value is None:
        detail = _("What this is worth is unknown. Name its order, or hand off to a supervisor.")
        return Forbidden("OVER_LIMIT", detail)
    if value + _given_with(action, currency) + _given_earlier(action, currency) > limit:
        detail = _("You may approve up to %s on one order. Hand this off to a supervisor.")
        return Forbidden("OVER_LIMIT", detail % format_money(limit, currency))
    return None


def _order_of(action: Action) -> Order | None:
    return action.order or action.ticket.order


def _value(action: Action) -> int | None:
    """Goods are worth their lines, or else their order, and a percentage coupon that share of it.

    None is unknown.
    """
    if action.amount:
        return action.amount
    order = _order_of(action)
    if action.kind == ActionKind.RESHIP or action.payload.get("exchange_for"):
        cost = worth(frozen_lines(action.payload, action.currency))
        return order.total if cost is None and order else cost
    if action.kind != ActionKind.COMPENSATE:
        return 0
    percent = (
        Coupon.objects.filter(code=action.coupon).values_list("percent_off", flat=True).first()
    )
    return order.total * percent // 100 if order and percent else None


def _given_with(action: Action, currency: str) -> int:
    """What goes before it in the same approval, whichever orders that is on."""
    return sum(_value(each) or 0 for each in action.earlier if each.currency in (currency, ""))


def _given_earlier(action: Action, currency: str) -> int:
    """A limit is for the whole order, or two half refunds would get round it."""
    order = _order_of(action)
    related = Q(ticket=action.ticket, order=None) | (Q(order=order) if order else Q())
    others = Action.objects.filter(related, status__in=COMMITTED, currency__in=[currency, ""])
    others = others.exclude(connector=Action.ELSEWHERE).exclude(kind__in=MAIL_KINDS)
    money = Refund.objects.filter(order=order, source=Refund.Source.SIGNOFF).exclude(
        state__in=ENDED
    )
    together = [each.pk for each in action.earlier]
    others, money = others.exclude(pk__in=together), money.exclude(action_id__in=together)
    if action.status in COMMITTED:  # A failed one that is retried comes after them all.
        others, money = others.filter(pk__lt=action.pk), money.filter(action_id__lt=action.pk)
    goods = sum(_value(each) or 0 for each in others if not each.pays_from_order)
    return goods + (money.aggregate(total=Sum("amount"))["total"] or 0)
