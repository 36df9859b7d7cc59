"""Ticket and action events, pushed to subscribers in order and at least once.

Subscribers follow the audit log's sealed batches. A batch never changes and their numbers have
no gaps, so an event that committed late is not skipped, and no request pays for an outbox.
"""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from audit.models import AuditEvent, Seal
from audit.seals import last_seal_number
from audit.trail import record
from core.leases import MAX_BACKOFF_SECONDS
from delivery.connectors.webhooks import Endpoint
from integrations.models import Subscription
from integrations.problems import Problem, Trouble

_EVENTS_A_TURN = 200
_SEALS_A_TURN = 100


def due_subscriptions() -> QuerySet[Subscription]:
    newest = Seal.objects.order_by("-number").values("number")[:1]
    return Subscription.objects.filter(
        enabled=True, due_at__lte=timezone.now(), seal_number__lte=newest
    )


def push_events(subscription_id: int) -> bool:
    """Take one turn. True if there may be more to push at once."""
    held = _lease()
    if not due_subscriptions().filter(pk=subscription_id).update(due_at=held):
        return False
    subscription = Subscription.objects.get(pk=subscription_id)

    def save(**fields: Any) -> bool:
        return bool(Subscription.objects.filter(pk=subscription_id, due_at=held).update(**fields))

    newest = last_seal_number()
    last_seal = min(newest, subscription.seal_number + _SEALS_A_TURN)
    events = list(_waiting(subscription, last_seal)[:_EVENTS_A_TURN])
    for event in events:
        try:
            _push(subscription, event)
        except Trouble as trouble:
            pause = min(2 ** min(subscription.failures + 1, 20), MAX_BACKOFF_SECONDS)
            due_at = timezone.now() + timedelta(seconds=pause)
            save(due_at=due_at, failures=subscription.failures + 1, problem=trouble.problem)
            return False
        subscription.failures, renewed = 0, _lease()
        place = {"seal_number": event.seal_id, "last_event_id": event.pk}
        if not save(**place, due_at=renewed, failures=0, problem=""):
            return False
        held = renewed
    if len(events) < _EVENTS_A_TURN:
        save(seal_number=last_seal + 1, last_event_id=None)
    save(due_at=timezone.now())
    return len(events) == _EVENTS_A_TURN or last_seal < newest


def _lease() -> Any:
    return timezone.now() + timedelta(seconds=3 * settings.CONNECTOR_TIMEOUT_SECONDS)


def _waiting(subscription: Subscription, last_seal: int) -> QuerySet[AuditEvent]:
    wanted = Q()
    for name in subscription.events or ["ticket.*", "action.*"]:
        wanted |= Q(name__startswith=name[:-1]) if name.endswith("*") else Q(name=name)
    events = AuditEvent.objects.filter(
        wanted, allowed=True, seal__gte=subscription.seal_number, seal__lte=last_seal
    ).exclude(name="ticket.read")
    if subscription.last_event_id:
        events = events.exclude(seal=subscription.seal_number, pk__lte=subscription.last_event_id)
    if subscription.team_id:
        events = events.filter(team_id=subscription.team_id)
    return events.order_by("seal_id", "pk")


def _push(subscription: Subscription, event: AuditEvent) -> None:
    data = {
        **event.data,
        f"{event.target_type}_id": event.target_id,
        "ticket_id": event.ticket_id,
        "team_id": event.team_id,
        "actor_id": event.actor_id,
        "request_id": event.request_id,
    }
    endpoint = Endpoint(subscription.url, subscription.reveal("secret"))
    answer = endpoint.post(str(event.pk), event.name, data, at=event.at)
    if answer.status == 410:  # the receiver's way to unsubscribe
        Subscription.objects.filter(pk=subscription.pk).update(enabled=False)
        record("subscription.ended", actor=None, target=subscription)
    if not answer.ok:
        raise Trouble(Problem.REFUSED if answer.status else Problem.NO_ANSWER)
