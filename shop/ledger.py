"""What has left an order, whoever paid it out.

Refunds are known one by one (ours, those a person recorded, those a provider lists) and as bare
totals from the shop. Where the two can't be matched, the refund that is still allowed is the
smaller one, and so is the amount that a reply may claim.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from audit.trail import record, service
from shop.models import Order, Refund

Source, State = Refund.Source, Refund.State
ENDED = [State.VOID, State.REVERSED]


@dataclass(frozen=True)
class Balance:
    spent: int  # has left the order, or may have
    refunded: list[int]  # each amount that certainly reached the customer
    unlisted: int  # the part of `spent` that only the shop's totals show


class ListedRefund(NamedTuple):
    """As a provider lists it. `action_id` is there if it carries our mark."""

    reference: str
    amount: int
    paid: bool
    action_id: UUID | None = None


def balance(order: Order, entries: Sequence[Refund]) -> Balance:
    found = [each for each in entries if each.source == Source.PROVIDER and each.stands]
    own = [each for each in entries if each.source != Source.PROVIDER]
    listed = _sum(each for each in own if each.stands) + _sum(found)
    unlisted = max(order.refunded_elsewhere - _sum(found), 0)
    unlisted += _unmatched(order, own, order.refunded_total - _sum(found) - unlisted)
    return Balance(listed + unlisted, _refunded(order, entries), unlisted)


def _unmatched(order: Order, own: Sequence[Refund], rest: int) -> int:
    """What is left of the shop's total after each of our refunds that it can have included."""
    for each in own:
        at = order.refunded_total_at
        stood = each.stands or bool(at and each.reversed_at and each.reversed_at > at)
        had_left = at and each.sent_at and each.sent_at <= at
        if stood and had_left and not each.is_credit and each.amount <= rest:
            rest -= each.amount
    return max(rest, 0)


def _refunded(order: Order, entries: Sequence[Refund]) -> list[int]:
    paid = [each for each in entries if each.state == State.PAID and not each.is_credit]
    ours, recorded, found = ([r.amount for r in paid if r.source == each] for each in Source)
    outside = max(order.refunded_elsewhere, sum(found))
    # The shop may mean the very refunds that a person recorded, unless its total has room for both.
    reported = order.refunded_total - _sum(r for r in entries if r.state == State.REVERSED)
    both = reported >= sum(ours) + sum(recorded) + outside
    others = outside if both else max(outside - sum(recorded), 0)
    return [*ours, *recorded, *(found if others == sum(found) else [others] if others else [])]


def report_total(order: Order, entries: Sequence[Refund], total: int) -> None:
    """Set the order's fields from the shop's total. It never falls, as an export may be stale."""
    may_be_in_it = (
        each
        for each in entries
        if each.source != Source.PROVIDER and each.state != State.VOID and not each.is_credit
    )
    order.refunded_elsewhere = max(order.refunded_elsewhere, total - _sum(may_be_in_it))
    if total and total >= order.refunded_total:
        order.refunded_total, order.refunded_total_at = total, timezone.now()


def report_elsewhere(order: Order, amount: int) -> None:
    """Set the order's fields from the shop's word on all but our refunds, which may correct it."""
    if amount < order.refunded_elsewhere:
        order.refunded_total, order.refunded_total_at = 0, None
    order.refunded_elsewhere = amount


def drop_total_if_listed(order_id: int, listed: Sequence[ListedRefund]) -> None:
    """The shop's own list says all that its older total did, and needs no guessing to match."""
    covered = Order.objects.filter(
        pk=order_id, refunded_total__range=(1, sum(each.amount for each in listed))
    )
    covered.update(refunded_total=0, refunded_total_at=None)


def follow_action(entry: Refund) -> None:
    """Bring the entry of an action to this state. An action that is retried gets a new entry."""
    now = timezone.now()
    known = Refund.objects.filter(action_id=entry.action_id).exclude(state__in=ENDED).first()
    if known:
        entry.pk, entry.created_at, entry.sent_at = known.pk, known.created_at, known.sent_at
        if entry.state == State.VOID and known.state == State.PAID:
            entry.state, entry.reversed_at = State.REVERSED, now
    unsent = entry.state in (State.RESERVED, State.VOID)
    entry.sent_at = None if unsent else entry.sent_at or now
    entry.save(force_insert=not known, force_update=bool(known))


@service
def compare_with_provider(
    order_id: int, listed: Sequence[ListedRefund], *, by_hand: Collection[UUID] = ()
) -> bool:
    """Enter the provider's refunds that we lack. True if that changes what is left to refund.

    `by_hand` are the actions that a person may have paid at the provider and not yet recorded.
    """
    order = Order.objects.select_for_update(no_key=True).get(pk=order_id)
    before = balance(order, list(order.refunds.all())).spent
    found = order.refunds.filter(source=Source.PROVIDER).exclude(state__in=ENDED)
    ours = _standing_actions(listed)
    # One that was found while its action had failed is that action's again after a retry.
    alive = [each.reference for each in listed if each.action_id not in ours]
    found.exclude(reference__in=alive).update(state=State.VOID)
    found.filter(reference__in=[each.reference for each in listed if each.paid]).update(
        state=State.PAID
    )
    new = Refund.objects.bulk_create(
        Refund(
            order=order,
            source=Source.PROVIDER,
            state=State.PAID if each.paid else State.SENT,
            amount=each.amount,
            reference=each.reference,
        )
        for each in _unknown(order, listed, ours, by_hand)
    )
    for entry in new:
        record("refund.found", actor=None, target=entry, order_id=order.pk, amount=entry.amount)
    # One of ours that we have no entry for means that this database is behind.
    lost = {each.reference for each in listed if each.action_id} & {r.reference for r in new}
    return bool(lost) or balance(order, list(order.refunds.all())).spent > before


def _standing_actions(listed: Sequence[ListedRefund]) -> set[UUID | None]:
    """Of any order, since several may share one payment. A replaced order no longer counts."""
    standing = Refund.objects.exclude(state__in=ENDED).filter(order__replaced=False)
    marked = standing.filter(action_id__in=[each.action_id for each in listed if each.action_id])
    return set(marked.values_list("action_id", flat=True))


def _unknown(
    order: Order, listed: Sequence[ListedRefund], ours: set[UUID | None], tasks: Collection[UUID]
) -> list[ListedRefund]:
    standing = Refund.objects.exclude(state__in=ENDED)
    paid = Q(state=State.PAID) | Q(action_id__in=tasks)
    entries = list(standing.filter(paid, order=order, is_credit=False))
    known = set(standing.filter(order=order).values_list("reference", flat=True))
    alive = {each.reference for each in listed}
    # A person who refunds at the provider by hand seldom types the provider's id.
    by_hand = [r.amount for r in entries if r.reference not in alive and r.action_id not in ours]
    unknown = []
    for each in listed:
        if each.action_id in ours or each.reference in known:
            continue
        if each.amount in by_hand and not each.action_id:
            by_hand.remove(each.amount)
        else:
            unknown.append(each)
    return unknown


def _sum(entries: Iterable[Refund]) -> int:
    return sum(each.amount for each in entries)
