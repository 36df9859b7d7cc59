"""All that is held about one customer, as a ZIP of JSON, files and mail."""

import json
import shutil
from collections.abc import Sequence
from itertools import chain
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.utils.text import get_valid_filename

from accounts.access import require_admin
from accounts.models import User
from ai_runs.assistant.models import Turn
from ai_runs.trace import trace_ticket
from audit.trail import record
from delivery.ratings import export_ratings
from desk.api.answers import TraceSerializer
from desk.tagging import tags_of
from evals.models import Rehearsed
from evals.rehearsal.report import row_json
from intake.erasure import export_mail
from privacy.subjects import find_subject
from shop.models import Customer
from shop.serializers import CouponSerializer, OrderSerializer
from tickets.models import Attachment, BlockedSender


def export_customer(*, actor: User, email: str = "", order: str = "", into: IO[bytes]) -> int:
    """Returns the number of tickets."""
    require_admin(actor)
    customer_id, addresses = find_subject(email, order)
    customer = Customer.objects.filter(pk=customer_id).first() if customer_id else None
    ids = list(customer.tickets.values_list("pk", flat=True)) if customer else []
    record("customer.exported", actor=actor, tickets=len(ids))
    with ZipFile(into, "w", ZIP_DEFLATED) as archive:

        def write(name: str, data: Sequence[Any] | dict[str, Any]) -> None:
            text = json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
            archive.writestr(name, text)

        orders = list(customer.orders.all()) if customer else []
        coupons = list(customer.coupons.all()) if customer else []
        if customer:
            contacts = list(customer.contacts.values("kind", "value"))
            blocks = BlockedSender.objects.filter(sender__in=addresses)
            noted = {
                "tags": tags_of(customer.pk),
                "blocked": list(blocks.values("sender", "created_at")),
            }
            write("customer.json", {"name": customer.name, "contacts": contacts} | noted)
        write("orders.json", list(OrderSerializer(orders, many=True).data))
        write("coupons.json", list(CouponSerializer(coupons, many=True).data))
        for ticket_id in ids:
            trace = TraceSerializer(trace_ticket(actor=actor, ticket_id=ticket_id)).data
            turns = Turn.objects.filter(conversation__ticket_id=ticket_id).order_by("pk")
            assistant = list(turns.values("text", "reply", "preview"))
            more = {"assistant": assistant, "ratings": export_ratings(ticket_id)}
            write(f"tickets/{ticket_id}.json", {**trace, **more})
        if rehearsed := Rehearsed.objects.filter(ticket__in=ids):
            write("rehearsals.json", list(map(row_json, rehearsed)))
        for attachment in Attachment.objects.filter(ticket_id__in=ids):
            name = get_valid_filename(f"{attachment.pk}-{attachment.name[-60:]}")
            with attachment.file.open("rb") as file, archive.open(f"files/{name}", "w") as copy:
                shutil.copyfileobj(file, copy)
        for name, raw in chain(
            export_mail(ticket_ids=ids), *(export_mail(address=each) for each in addresses)
        ):
            archive.writestr(f"mail/{name}", raw)
    return len(ids)
