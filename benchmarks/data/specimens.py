"""Works one ticket on each topic through the real services, and keeps its rows as a pattern.

A pattern is COPY text with a {field} for each id, time and piece of text, so the loaded tickets
have whatever columns and audit events the product writes today.
"""

import re
import time
from bisect import bisect
from dataclasses import replace
from datetime import datetime
from uuid import UUID, uuid4

from django.apps import apps
from django.db import connection
from django.utils import timezone

from accounts.access import system_user
from accounts.models import User
from ai_runs.models import AIRun, Decision, RunStatus
from benchmarks.data.corpus import TOPICS, Story, order_number, story
from core.context import working_for
from delivery import executor
from desk.confirmations import decide, mark_opened
from desk.drafting import process_run
from desk.runs import retire_if_dropped
from desk.working import assign_tickets, close_ticket, read_ticket
from intake.inbound import receive_mail
from integrations.models import Mailbox
from mail.composing import reply_id
from shop.models import Order
from shop.orders import save_orders
from tickets.models import Ticket, TicketTerms

Pattern = dict[str, str]

_PEOPLE = ("assignee_id", "actor_id", "approved_by_id", "author_id")
_COLUMNS = {
    **dict.fromkeys(["team_id", "filed_with_id"], "{team_id}"),
    "customer_id": "{customer_id}",
    "mailbox_id": "{mailbox_id}",
    "preview": "{story.answer:.140}",
    "order_id": "{order_id}",
    "seal_id": "{seal}",
}
_VARYING = re.compile(
    r"(?P<id>\b[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\b)"
    r"|(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?\+00)"
    r"|(?P<digest>\b(?:[0-9a-f]{32}){1,2}\b)"
)


def tables() -> dict[str, list[str]]:
    """The columns of each table that holds a part of a ticket. Search terms are made afresh."""
    found = {}
    for model in apps.get_models():
        columns = [str(field.column) for field in model._meta.concrete_fields]
        if model in (Order, Ticket) or ("ticket_id" in columns and model is not TicketTerms):
            found[model._meta.db_table] = columns
    return found


class Specimen:
    def __init__(self, topic: int, agent: User, mailbox: Mailbox) -> None:
        self.agent, self.mailbox = agent, mailbox
        asked, number = TOPICS[topic]["body"], 900_000_000 + 4 * topic
        hello, thanks = ("Hello. ", " Thanks.") if asked.isascii() else ("您好，", "谢谢。")
        self.story: Story = replace(
            story(number),
            subject=f"{TOPICS[topic]['subject']} {order_number(number)}",
            question=hello + asked,
            reply=TOPICS[topic]["added"],
            answer=asked + thanks,
        )
        row = {"number": order_number(number), "customer_email": self.story.email}
        row |= {"status": "delivered", "currency": "USD", "total": "79.00"}
        save_orders(actor=system_user(), rows=[row])
        self.order = Order.objects.get(number=row["number"])
        self.steps: list[float] = []
        self.mails: list[bytes] = []

    def patterns(self) -> dict[str, Pattern]:
        """Its rows at each stage, or nothing if no draft is made on this topic."""
        agent, found = self.agent, {}
        if not (run := self._customer_writes()):
            return {}
        with working_for(self._next_step(), None):
            read_ticket(actor=agent, ticket_id=self.ticket_id)
            mark_opened(actor=agent, run=run)
            reply = decide(
                actor=agent,
                ticket_id=self.ticket_id,
                expected_version=run.ticket.version,
                run_id=run.pk,
                decision=Decision.CONFIRMED,
                plan={"body": self.story.reply},
            ).reply
            assert reply is not None
            executor.execute(reply.pk)
        if not self._customer_writes(replying_to=reply_id(reply.pk, 1, "shop.test")):
            return {}
        assign_tickets(actor=agent, ticket_ids=[self.ticket_id], assignee=None)
        found["unassigned"] = self._pattern()
        assign_tickets(actor=agent, ticket_ids=[self.ticket_id], assignee=agent)
        found["assigned"] = self._pattern()
        with working_for(self._next_step(), None):
            version = read_ticket(actor=agent, ticket_id=self.ticket_id).version
            close_ticket(
                actor=agent, ticket_id=self.ticket_id, expected_version=version, reason="Solved."
            )
        runs = AIRun.objects.filter(ticket_id=self.ticket_id)
        for run in runs:
            retire_if_dropped(run.pk)
        # Only the trace reads these, and they would be most of the bytes to load.
        runs.update(attempts=[], snapshot={})
        return found | {"closed": self._pattern()}

    def _next_step(self) -> str:
        time.sleep(0.003)
        self.steps.append(timezone.now().timestamp())
        time.sleep(0.003)
        return uuid4().hex

    def _customer_writes(self, replying_to: str = "") -> AIRun | None:
        self.mails.append(self.story.mail(to=self.mailbox.address, replying_to=replying_to))
        with working_for(self._next_step(), None):
            received = receive_mail(actor=system_user(), mailbox=self.mailbox, raw=self.mails[-1])
        assert received.mail.ticket_id is not None
        self.ticket_id: UUID = received.mail.ticket_id
        runs = AIRun.objects.filter(ticket_id=self.ticket_id)
        process_run(runs.get(status=RunStatus.QUEUED).pk)
        return runs.filter(status=RunStatus.WAIT_CONFIRM).first()

    def _pattern(self) -> Pattern:
        self.serials: dict[str, int] = {str(self.ticket_id): 0}
        pattern = {}
        for table, columns in tables().items():
            own = {
                Order._meta.db_table: f"id = {self.order.pk}",
                Ticket._meta.db_table: f"id = '{self.ticket_id}'",
            }.get(table, f"ticket_id = '{self.ticket_id}'")
            query = f"""SELECT "{'", "'.join(columns)}" FROM {table} WHERE {own} ORDER BY 1"""
            with connection.cursor() as cursor, cursor.copy(f"COPY ({query}) TO STDOUT") as rows:
                lines = [bytes(row).decode().removesuffix("\n").split("\t") for row in rows]
            pattern[table] = "".join(
                "\t".join(map(self._field, columns, line)) + "\n" for line in lines
            )
        return {table: rows for table, rows in pattern.items() if rows}

    def _field(self, column: str, value: str) -> str:
        if column in _COLUMNS and (value != r"\N" or column == "seal_id"):
            return _COLUMNS[column]
        if column in _PEOPLE and value == str(self.agent.pk):
            return "{agent_id}"
        if column == "id" and value == str(self.order.pk):
            return "{order_id}"
        if column == "raw":
            return r"\\x{mails[%d]}" % self.mails.index(bytes.fromhex(value[3:]))  # noqa: UP031
        value = _VARYING.sub(self._varying, value.replace("{", "{{").replace("}", "}}"))
        if column == "orders_seen":
            return value.replace(f'"{self.order.pk}":', '"{order_id}":')
        for name in ("subject", "question", "answer", "reply", "email", "name"):
            value = value.replace(getattr(self.story, name), f"{{story.{name}}}")
        value = value.replace(self.order.number, "{order}")
        value = value.replace(f"{self.story.number}.", "{story.number}.")
        return value.replace(self.mailbox.address, "{mailbox}")

    def _varying(self, found: re.Match[str]) -> str:
        text = found[0]
        if found["time"]:
            return f"{{times[{self._step_at(datetime.fromisoformat(text).timestamp())}]}}"
        serial = self.serials.setdefault(text, len(self.serials))
        if found["digest"]:
            return f"{{digest}}{serial:0{len(text) - 28}x}"
        # An id begins with its time, and keeps its place among the ids of the same step.
        step = self._step_at((UUID(text).int >> 80) / 1000)
        return f"{{id_starts[{step}]}}-7{serial:03x}-{{id_end}}"

    def _step_at(self, moment: float) -> int:
        return max(bisect(self.steps, moment) - 1, 0)
