"""A few weeks of synthetic, completed tickets, so that the demo's charts have something to show.

Services cannot write the past, so these rows are inserted directly. Each says that it is synthetic,
and its one audit event says so too: no step that never happened is put on the record.
"""

import random
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.utils import timezone
from uuid_utils.compat import uuid7

from accounts.models import Team, User
from ai_runs.drafting.case import Json
from ai_runs.models import AIRun, Confirmation, Decision, RunStatus
from ai_runs.providers.scripted import ORDINARY_ANSWER
from audit.trail import record
from checks.findings import Finding
from core.text.language import language_of
from demo.identity import DOMAIN
from demo.shop import fixture
from desk.confirmations import RUN_AFTER
from desk.replies import edit_share
from knowledge.chunking import split_passages
from knowledge.gaps import record_gap
from knowledge.models import Gap, Version
from shop.models import Contact, Customer
from tickets.choices import WaitingOn
from tickets.models import Action, Message, Ticket, TicketTerms
from tickets.search import terms_of
from tickets.states import ActionStatus, Status

LABEL = "synthetic"
FRAMES = {"en": "Hello,\n\n{}\n\nPellwick customer care", "zh-hans": "您好：\n\n{}\n\n派威客服"}
# In this last stretch a cheaper model drafts, and its drafts are edited more.
DRIFT_DAYS = 7


def add_history() -> None:
    history = _History(fixture("history"))
    today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    for days_ago in range(history.given["days"], 0, -1):
        day = today - timedelta(days=days_ago)
        busy = history.dice.uniform(0.75, 1.25) * (0.5 if day.weekday() > 4 else 1)
        for _ticket in range(round(history.given["tickets_a_day"] * busy)):
            arrived = day + timedelta(hours=history.dice.uniform(7, 19))
            history.add_ticket(arrived, drifting=days_ago <= DRIFT_DAYS)
    for weeks_ago, topic in enumerate(history.given["imported"], start=10):
        history.add_imported(topic, today - timedelta(weeks=weeks_ago, hours=12))
    history.save()


class _History:
    def __init__(self, given: Json) -> None:
        self.given = given
        self.dice = random.Random(1)
        self.team = Team.objects.get(slug="support")
        self.people = User.objects.in_bulk(field_name="email")
        self.rows: dict[type[Model], list[Any]] = defaultdict(list)
        self.gaps: list[tuple[Ticket, str]] = []
        for topic in given["answered"]:
            topic["source"] = _source(topic["document"], topic["section"])

    def add_ticket(self, arrived: datetime, *, drifting: bool) -> None:
        dice, reviewers = self.dice, self.given["reviewers"]
        topic = dice.choice(self.given["unanswered" if dice.random() < 0.06 else "answered"])
        login = dice.choices(list(reviewers), [each["share"] for each in reviewers.values()])[0]
        reviewer = self.people[f"{login}@{DOMAIN}"]
        replied = arrived + timedelta(minutes=min(dice.lognormvariate(3, 0.8), 240) + 2)
        ticket = self._ticket(topic, reviewer, arrived, replied)
        event_id = record("demo.synthetic_ticket", actor=None, target=ticket).pk
        run = self._run(ticket, topic, drifting=drifting)

        frame, drafted = FRAMES[ticket.language], topic.get("source", {}).get("text")
        text = frame.format(topic.get("reply") or f"{drafted}\n\n{topic['added']}")
        decision = Decision.CONFIRMED
        if run.suggestion:
            # Whoever hardly reads a draft hardly ever changes one.
            care = (1.8 if drifting else 1) * (1 if reviewers[login]["seconds"] > 10 else 0.05)
            decision = dice.choices(list(Decision), [1, topic["edits"] * care / 3, 0.02 * care])[0]
            if decision == Decision.CONFIRMED and dice.random() > topic["edits"] * care:
                text = run.suggestion["draft_reply"]
        reply = self._reply(ticket, text, reviewer, event_id)
        if run.suggestion:
            seconds = reviewers[login]["seconds"] * dice.lognormvariate(0, 0.5)
            self._decide(run, decision, reply, round(seconds, 1))

    def add_imported(self, topic: Json, arrived: datetime) -> None:
        ticket = self._ticket(topic, None, arrived, arrived + timedelta(hours=1))
        ticket.category, ticket.imported_at = "", timezone.now()
        record("demo.synthetic_ticket", actor=None, target=ticket)
        self._message(ticket, Message.Author.AGENT, topic["reply"], ticket.since)

    def save(self) -> None:
        for model in (Customer, Contact, Ticket, TicketTerms, AIRun, Action, Message, Confirmation):
            model._default_manager.bulk_create(self.rows[model], batch_size=200)
        for ticket, question in self.gaps:
            record_gap(question=question, team_id=ticket.team_id, ticket_id=ticket.pk)
            Gap.objects.filter(ticket_id=ticket.pk).update(created_at=ticket.created_at)

    def _keep(self, row: Any) -> Any:
        self.rows[type(row)].append(row)
        return row

    def _ticket(
        self, topic: Json, reviewer: User | None, arrived: datetime, replied: datetime
    ) -> Ticket:
        number = len(self.rows[Ticket]) + 1
        customer = self._keep(Customer(created_at=arrived))
        self._keep(Contact(customer=customer, value=f"customer{number}@{LABEL}.test"))
        ticket = Ticket(
            id=_id_at(arrived),
            team=self.team,
            filed_with_id=self.team.pk,
            external_id=f"{LABEL}-{number}",
            subject=f"[{LABEL}] {topic['subject']}",
            customer_email=f"customer{number}@{LABEL}.test",
            language=language_of(topic["body"]) or "en",
            status=Status.COMPLETED,
            version=2,
            assignee=reviewer,
            category=topic.get("category", "other"),
            created_at=arrived,
            customer=customer,
            waiting_on=WaitingOn.CUSTOMER,
            waiting_since=replied,
            asked_at=None,
            completed_at=replied,
            first_reply_at=replied,
        )
        texts = (ticket.reference, ticket.customer_email, ticket.subject, topic["body"])
        self._keep(TicketTerms(ticket=ticket, terms=terms_of(ticket.pk, self.team.pk, *texts)))
        self._message(ticket, Message.Author.CUSTOMER, topic["body"], arrived)
        self._keep(ticket)
        return ticket

    def _run(self, ticket: Ticket, topic: Json, *, drifting: bool) -> AIRun:
        run = AIRun(
            id=_id_at(ticket.created_at),
            ticket=ticket,
            team=self.team,
            attempt=1,
            provider=LABEL,
            model=f"{LABEL}-{'small' if drifting else 'large'}",
            prompt_version="v1",
            latency_ms=self.dice.randint(1800, 6000),
            created_at=ticket.created_at,
            finished_at=ticket.created_at + timedelta(seconds=6),
        )
        self._keep(run)
        if "source" not in topic:
            run.status, run.error_code = RunStatus.FALLBACK, "NO_RELIABLE_SOURCE"
            self.gaps.append((ticket, topic["body"]))
            return run
        run.input_tokens = self.dice.randint(1400, 2200)
        run.output_tokens = self.dice.randint(250, 500)
        run.cost = (
            Decimal(run.input_tokens + 5 * run.output_tokens) * (1 if drifting else 2) / 10**6
        )
        if self.dice.random() < (0.1 if drifting else 0.04):
            fault = self.dice.choice(self.given["stopped"])
            run.status, run.error_code = RunStatus.FAILED, fault["code"]
            run.checks_fired = [fault["code"]]
            run.findings = [Finding(fault["code"], 0, len(fault["text"]), fault["text"]).to_json()]
            return run
        source = topic["source"]
        run.sources, run.source_ids = [source], [source["version_id"]]
        run.suggestion = ORDINARY_ANSWER | {
            "classification": ticket.category,
            "sources": [{"id": source["id"], "quote": source["quote"]}],
            "draft_reply": FRAMES[ticket.language].format(source["text"]),
        }
        return run

    def _reply(self, ticket: Ticket, text: str, reviewer: User, event_id: UUID) -> Action:
        reply = Action(
            id=_id_at(ticket.since),
            ticket=ticket,
            kind=Action.Kind.REPLY,
            status=ActionStatus.SUCCEEDED,
            payload={"to": ticket.customer_email, "subject": ticket.subject, "body": text},
            idempotency_key=ticket.external_id,
            approved_by=reviewer,
            approval_event_id=event_id,
            thread_version=1,
            connector=LABEL,
            reference="Synthetic history: nothing was sent.",
            created_at=ticket.since,
            finished_at=ticket.since,
        )
        self._keep(reply)
        self._message(ticket, Message.Author.AGENT, text, ticket.since, action=reply)
        return reply

    def _decide(self, run: AIRun, decision: Decision, reply: Action, seconds: float) -> None:
        run.status, drafted = RUN_AFTER[decision], (run.suggestion or {})["draft_reply"]
        confirmation = Confirmation(
            id=_id_at(reply.created_at),
            ticket=run.ticket,
            run=run,
            team=self.team,
            actor=reply.approved_by,
            action=decision,
            ticket_version=1,
            category=run.ticket.category,
            provider=run.provider,
            model=run.model,
            prompt_version=run.prompt_version,
            retrieval_snapshot=[
                {name: source[name] for name in ("id", "document", "version", "version_id")}
                for source in run.sources
            ],
            ai_draft=drafted,
            review_seconds=seconds,
            audit_event_id=reply.approval_event_id,
            created_at=reply.created_at,
        )
        self._keep(confirmation)
        if decision == Decision.CONFIRMED:
            reply.run_id, reply.source_ids = run.pk, run.source_ids
            confirmation.reply, confirmation.final_reply = reply, reply.payload["body"]
            confirmation.edited = drafted != confirmation.final_reply
            confirmation.edit_share = edit_share(drafted, confirmation.final_reply)
        else:
            confirmation.reason = self.dice.choice(self.given["reasons"][decision])

    def _message(self, ticket: Ticket, author: str, body: str, at: datetime, **more: Any) -> None:
        self._keep(
            Message(
                _id_at(at),
                ticket=ticket,
                author=author,
                body=body,
                created_at=at,
                sent_at=at,
                **more,
            )
        )


def _source(slug: str, section: str) -> Json:
    versions = Version.objects.filter(document__slug=slug).exclude(takes_over_at=None)
    version = versions.latest("number")
    pieces = split_passages(version.text, title=version.title)
    text = next(piece.text for piece in pieces if piece.section.endswith(section))
    return {
        "id": "S1",
        "document": slug,
        "version": version.number,
        "version_id": version.pk,
        "title": version.title,
        "section": section,
        "page": None,
        "text": text,
        "quote": text,
        "internal": False,
    }


def _id_at(moment: datetime) -> UUID:
    """Lists are ordered by id, and an id begins with its time."""
    return uuid7(nanoseconds=int(moment.timestamp() * 10**9))
