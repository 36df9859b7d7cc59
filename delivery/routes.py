"""Which way out an action takes, and how to perform it there or ask what became of it."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Protocol

from django.conf import settings
from django.db.models import F, Q

from delivery.by_mail import ByMail
from delivery.connectors.result import ActionResult, Outcome
from delivery.connectors.shopify.actions import ByShopify, can_perform
from delivery.connectors.webhooks import OwnSystem
from delivery.models import SandboxEntry
from integrations.models import Connector, Mailbox, StoreLink
from shop.ledger import compare_with_provider
from tickets.choices import MAIL_KINDS
from tickets.models import Action

if TYPE_CHECKING:
    from delivery.connectors.stripe import Stripe

STRIPE_PAYMENTS = ("pi_", "ch_", "py_")


class Route(Protocol):
    @property
    def name(self) -> str:
        """What the action records, so that a later lookup asks the same place."""

    def perform(self, action: Action) -> ActionResult:
        """Raises `Trouble` only if nothing can have been performed."""

    def look_up(self, action: Action) -> ActionResult: ...


def route_for(action: Action) -> Route | None:
    """None leaves it to a person."""
    if settings.SANDBOX:
        return Sandbox() if action.kind in (*MAIL_KINDS, Action.Kind.REFUND) else None
    if action.kind in MAIL_KINDS:
        senders = Mailbox.objects.filter(enabled=True).exclude(smtp_host="")
        came_to = senders.filter(address=action.ticket.mailbox).first()
        mailbox = came_to or senders.filter(team_id=action.team_id).first()
        return ByMail(mailbox) if mailbox else None
    if (link := link_for(action)) and action.kind in link.actions:
        return ByShopify(link) if can_perform(action) else None
    connectors = Connector.objects.filter(
        Q(team_id=action.team_id) | Q(team=None), enabled=True, actions__contains=[action.kind]
    )
    if not action.payload.get("payment_reference", "").startswith(STRIPE_PAYMENTS):
        connectors = connectors.exclude(kind=Connector.Kind.STRIPE)
    return _through(connectors.order_by(F("team_id").asc(nulls_last=True), "kind").first())


def route_taken(action: Action) -> Route | None:
    """Where to ask about an action. A restored one may have run without its row saying where."""
    kind, _, number = action.connector.partition(":")
    if kind in Connector.Kind.values:
        return _through(Connector.objects.filter(pk=number).first())
    if kind == StoreLink.PREFIX:
        return ByShopify(StoreLink.objects.get(pk=number))
    if kind == Sandbox.name:
        return Sandbox()
    return None if kind else route_for(action)


def link_for(action: Action) -> StoreLink | None:
    """The live connection to the store of the action's order."""
    if action.kind == Action.Kind.REPLY or not action.order_id:
        return None
    return StoreLink.objects.filter(enabled=True, store__orders=action.order_id).first()


def _through(connector: Connector | None) -> Route | None:
    if connector is None:
        return None
    return ByStripe(connector) if connector.kind == Connector.Kind.STRIPE else ByWebhook(connector)


def stripe_for(connector: Connector) -> "Stripe":
    from delivery.connectors.stripe import Stripe  # the SDK is large, and many never use it

    return Stripe(connector.url, connector.reveal("secret"))


class Sandbox:
    name = "sandbox"

    def perform(self, action: Action) -> ActionResult:
        SandboxEntry.objects.get_or_create(action=action)
        return self.look_up(action)

    def look_up(self, action: Action) -> ActionResult:
        entry = SandboxEntry.objects.filter(action=action).first()
        if entry is None:
            return ActionResult(Outcome.ABSENT)
        return ActionResult(Outcome.DONE, reference=f"sandbox-{entry.pk.hex[-8:]}")


@dataclass(frozen=True)
class ByStripe:
    connector: Connector

    @property
    def name(self) -> str:
        return str(self.connector)

    def perform(self, action: Action) -> ActionResult:
        return stripe_for(self.connector).refund(
            str(action.pk),
            idempotency_key=action.provider_key,
            payment=action.payload["payment_reference"],
            amount=action.amount or 0,
            currency=action.currency,
            news_in=partial(compare_with_provider, action.order_id or 0),
        )

    def look_up(self, action: Action) -> ActionResult:
        payment = action.payload["payment_reference"]
        return stripe_for(self.connector).look_up(str(action.pk), payment=payment)


@dataclass(frozen=True)
class ByWebhook:
    connector: Connector

    @property
    def name(self) -> str:
        return str(self.connector)

    def perform(self, action: Action) -> ActionResult:
        data = {
            **action.payload,
            "action_id": action.pk,
            "ticket_id": action.ticket_id,
            "approved_by": action.approver.email if action.approver else None,
        }
        return OwnSystem(self.connector).perform(action.provider_key, action.kind, data)

    def look_up(self, action: Action) -> ActionResult:
        return OwnSystem(self.connector).look_up(action.provider_key)
