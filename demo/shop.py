"""Loads the demo shop through the same services that a real team's data goes through."""

from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from accounts import members
from accounts.access import system_user
from accounts.models import Team
from core.errors import Invalid
from core.files.yaml_files import read_yaml
from demo.identity import DOMAIN
from desk import clocks
from desk.filing import Incoming, NewTicket, open_ticket, receive_message
from integrations.configuration import save_mailbox
from knowledge.documents import disable_document
from knowledge.importing import ImportOutcome, files_at, import_files
from shop.coupons import save_coupons
from shop.models import Order
from shop.orders import save_orders

MAILBOX = "support@shop.test"


def fixture(name: str) -> Any:
    return read_yaml(settings.FIXTURES_DIR / "demo" / f"{name}.yaml")


def add_people() -> None:
    """Nobody can sign in until `passwords.set_demo_password`."""
    shop, actor = fixture("shop"), system_user()
    teams = {
        slug: members.create_team(actor=actor, slug=slug, name=name)
        for slug, name in shop["teams"].items()
    }
    for row in shop["accounts"] + shop["colleagues"]:
        email = f"{row['login']}@{DOMAIN}"
        user = members.create_user(
            actor=actor, email=email, name=row["name"], admin="team" not in row
        )
        if "team" in row:
            members.grant_role(actor=actor, user=user, team=teams[row["team"]], role=row["role"])


def import_policies(folder: str) -> None:
    found = files_at([settings.FIXTURES_DIR / "demo" / folder])
    for imported in import_files(actor=system_user(), found=found, terms={}):
        if imported.outcome == ImportOutcome.FAILED:
            raise Invalid(imported.code, f"{imported.file}: {imported.detail}")


def disable_retired_policies() -> None:
    for slug, reason in fixture("shop")["retired"].items():
        disable_document(actor=system_user(), slug=slug, reason=reason)


def add_mailbox() -> None:
    team = Team.objects.get(slug="support")
    values = {"team": team, "address": MAILBOX, "name": "Pellwick customer care"}
    save_mailbox(actor=system_user(), values=values)


def add_orders() -> None:
    rows, actor = fixture("orders"), system_user()
    for row in rows["orders"]:
        row["placed_on"] = _day(-row["placed"])
        row["delivered_on"] = _day(-row["delivered"]) if "delivered" in row else None
        row["tracking"] = (
            "" if row["status"] == "paid" else f"PW{row['number'][1:]}5820{row['region']}"
        )
        row["payment_reference"] = f"demo-{row['number']}"
    save_orders(actor=actor, rows=rows["orders"])
    coupons = [row | {"expires_on": _day(row["expires_in"])} for row in rows["coupons"]]
    save_coupons(actor=actor, rows=coupons)


def add_tickets() -> None:
    actor, teams = system_user(), Team.objects.in_bulk(field_name="slug")
    for row in sorted(fixture("tickets"), key=lambda row: -row["minutes_ago"]):
        product, region = row.get("product", ""), row.get("region", "")
        new = NewTicket(
            subject=row["subject"],
            body=row["body"],
            customer_email=row["email"],
            customer_name=row["name"],
            external_id=f"demo-{row['id']}",
            product=product,
            region=region,
        )
        ticket = open_ticket(
            actor=actor, team_id=teams[row.get("team", "support")].pk, new=new
        ).ticket
        arrived = timezone.now() - timedelta(minutes=row["minutes_ago"])
        ticket.messages.update(created_at=arrived, sent_at=arrived)
        if "order" in row and not ticket.order_id:
            order = Order.objects.get(number=row["order"])
            ticket.write(
                order=order, product=product or order.product, region=region or order.region
            )
        if "follow_up" in row:
            follow_up = Incoming(body=row["follow_up"])
            ticket = receive_message(actor=actor, ticket_id=ticket.pk, new=follow_up).ticket
        times = dict.fromkeys(("created_at", "waiting_since", "asked_at"), arrived)
        ticket.write(**times, due_at=clocks.due_at(ticket, times, None))


def _day(from_today: int) -> date:
    return timezone.localdate() + timedelta(days=from_today)
