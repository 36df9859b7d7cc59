"""Every role imports this module, so each task imports its connectors only when it runs."""

from datetime import timedelta

from django.core.cache import caches
from django.utils import timezone

from core.tasks import task, wake
from desk.actions import due_actions

_WAKE_AGAIN_SECONDS = 10


@task(queue="delivery")
def execute_action(action_id: str) -> None:
    from delivery import executor

    executor.execute(action_id)


@task(queue="delivery", every=1)
def wake_due_actions() -> None:
    for action_id, attempt in due_actions().values_list("pk", "attempt")[:200]:
        if caches["local"].add(f"woken:{action_id}:{attempt}", True, _WAKE_AGAIN_SECONDS):
            wake("delivery.execute_action", str(action_id))


@task(queue="delivery", every=5)
def sweep_actions() -> None:
    """Take back expired leases, and do without the broker what it has not delivered."""
    from delivery import executor

    executor.mark_abandoned_unknown()
    late = due_actions().filter(due_at__lt=timezone.now() - timedelta(seconds=_WAKE_AGAIN_SECONDS))
    for action_id in late.values_list("pk", flat=True)[:200]:
        executor.execute(action_id)


@task(queue="delivery", every=5)
def look_up_actions() -> None:
    from delivery import executor

    executor.look_up_unknown()


@task(queue="delivery", every=300)
def watch_refunds() -> None:
    from delivery import executor

    executor.watch_refunds()


@task(queue="delivery", every=2)
def try_store_links() -> None:
    from delivery.stores import syncing

    syncing.try_saved_links()


@task(queue="delivery", every=2)
def sync_stores() -> None:
    from delivery.stores import syncing

    syncing.sync_due_stores()


@task(queue="delivery", every=1)
def look_up_customers() -> None:
    from delivery.stores import lookups

    lookups.look_up_customers()


@task(queue="delivery", every=3600)
def forget_old_lookups() -> None:
    from delivery.stores import lookups

    lookups.forget_old_lookups()


@task(queue="delivery")
def push_events(subscription_id: int) -> None:
    from delivery import subscriptions

    if subscriptions.push_events(subscription_id):
        wake("delivery.push_events", subscription_id)


@task(queue="delivery", every=2)
def wake_subscriptions() -> None:
    from delivery import subscriptions

    for subscription_id in subscriptions.due_subscriptions().values_list("pk", flat=True):
        wake("delivery.push_events", subscription_id)


@task(queue="delivery", every=60)
def send_staff_mail() -> None:
    from delivery import staff_mail

    staff_mail.send_due_staff_mail()


@task(queue="delivery", every=60)
def save_sent_copies() -> None:
    from delivery import sent_copies

    sent_copies.save_sent_copies()
