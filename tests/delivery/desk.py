"""Steps that the delivery tests share."""

from datetime import timedelta

from django.utils import timezone

from accounts.access import system_user
from delivery import executor
from delivery.stores import syncing
from desk.actions import due_actions
from desk.approval import Plan
from desk.replies import approve_reply
from intake.inbound import receive_mail
from integrations import configuration, stores
from integrations.models import StoreLink
from shop.orders import save_orders
from tests.delivery.letters import SUPPORT, letter
from tests.delivery.servers import PASSWORD
from tickets.models import Action, Ticket

REFUNDED = "Your refund has been issued."


def save_mailbox(pk=None, **values):
    return configuration.save_mailbox(actor=system_user(), pk=pk, values=values)


def save_connector(pk=None, **values):
    return configuration.save_connector(actor=system_user(), pk=pk, values=values)


def save_store_link(pk=None, **values):
    return stores.save_store_link(actor=system_user(), pk=pk, values=values)


def sync():
    """One turn of each store's sync, as if its pause were over."""
    StoreLink.objects.update(due_at=timezone.now(), failed_at=None)
    syncing.sync_due_stores()


def sending_mailbox(team, postbox):
    servers = {"smtp_host": "127.0.0.1", "smtp_port": postbox.port, "password": PASSWORD}
    return save_mailbox(team=team, address=SUPPORT, name="Shop Support", **servers)


def deliver(mailbox, raw=None, **headers):
    return receive_mail(actor=system_user(), mailbox=mailbox, raw=raw or letter(**headers)).mail


def add_order(number="A100", customer_email="ada@example.com", **fields):
    row = {"currency": "USD", "total": "80.00", "payment_reference": f"pi_{number}", **fields}
    save_orders(
        actor=system_user(), rows=[{"number": number, "customer_email": customer_email, **row}]
    )


def approve(actor, ticket, body="It left on Monday.", **plan):
    version = Ticket.objects.get(pk=ticket.pk).version
    plan = Plan(body=body, **plan)
    return approve_reply(actor=actor, ticket_id=ticket.pk, expected_version=version, plan=plan)


def approve_refund(actor, ticket, order="A100", amount="30.00"):
    """Returns the refund and the reply that waits for it."""
    proposal = {"order": order, "amount": amount}
    reply = approve(actor, ticket, REFUNDED, action="refund", proposal=proposal)
    return reply.depends_on, reply


def let_time_pass():
    Action.objects.update(due_at=timezone.now() - timedelta(minutes=1))


def run_executor():
    """One attempt at everything that would be due after the undo window and any backoff."""
    let_time_pass()
    while due := due_actions().first():
        executor.execute(due.pk)


def look_up():
    let_time_pass()
    executor.look_up_unknown()


def state(row):
    row.refresh_from_db()
    code = getattr(row, "error_code", "")
    return f"{row.status} {code}".strip()
