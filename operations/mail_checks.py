"""Try mailboxes, connectors and subscribers, for `signoff doctor`. Nothing is sent or paid."""

from typing import NamedTuple

from django.conf import settings

from core.ids import new_id
from delivery.connectors.webhooks import OwnSystem, reach
from delivery.routes import stripe_for
from delivery.stores.asking import source_of
from integrations.health import try_servers
from integrations.models import Connector, Mail, Mailbox, StoreLink, Subscription
from integrations.problems import Trouble, explain

# How a receiver may say that it doesn't answer lookups, which are optional.
_NO_LOOKUPS = (400, 422, 501)


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str = ""


def check_mailboxes() -> list[Check]:
    checks = [
        _check(f"{side.upper()} for {mailbox}", problem, "signed in")
        for mailbox in Mailbox.objects.filter(enabled=True)
        for side, problem in try_servers(mailbox).items()
    ]
    if settings.SANDBOX:
        checks.append(Check("mail", True, "replies and refunds go to the sandbox"))
    elif not checks:
        checks.append(Check("mail", True, "no mail server is set up, so people send the replies"))
    if waiting := Mail.objects.filter(status=Mail.Status.SET_ASIDE).count():
        fix = "Retry or dismiss them on the Mail page."
        checks.append(Check("set-aside mail", False, f"{waiting} could not be filed", fix))
    return checks


def check_connectors() -> list[Check]:
    checks = []
    rows: list[Connector | Subscription] = [*Connector.objects.all(), *Subscription.objects.all()]
    for row in (row for row in rows if row.enabled):
        try:
            checks.append(_connector(row) if isinstance(row, Connector) else _subscription(row))
        except Trouble as trouble:
            checks.append(_check(str(row), trouble.problem.value))
    return [*checks, *map(_store, StoreLink.objects.filter(enabled=True))]


def _store(link: StoreLink) -> Check:
    try:
        with source_of(link) as source:
            lacking = ", ".join(each for each in source.test() if each != "read_all_orders")
    except Trouble as trouble:
        return _check(str(link), trouble.problem.value)
    detail = f"lacks {lacking}" if lacking else "answers with orders"
    return Check(str(link), not lacking, detail, "Give the store's app that scope.")


def _connector(connector: Connector) -> Check:
    if connector.kind == Connector.Kind.STRIPE:
        stripe_for(connector).try_key()
        return Check(str(connector), True, "the key can read payments, refunds and events")
    answer = OwnSystem(connector).ask_about(str(new_id()))
    if answer.status in _NO_LOOKUPS:
        return _check(str(connector), connector.problem, "reached; it answers no lookups")
    return _check(str(connector), str(answer.problem) or connector.problem, "took a signed lookup")


def _subscription(subscription: Subscription) -> Check:
    subscription.reveal("secret")
    reach(subscription.url)
    return _check(str(subscription), subscription.problem, "reached")


def _check(name: str, problem: str, success: str = "") -> Check:
    return Check(name, not problem, problem or success, explain(problem))
