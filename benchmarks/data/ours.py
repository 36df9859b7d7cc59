"""Fills an empty Signoff database. Run by `python -m benchmarks.data TICKETS`."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import connection
from django.utils import timezone

from accounts import members
from accounts.access import system_user
from accounts.models import User
from ai_runs.models import DraftOpening
from audit.models import Seal
from audit.seals import EVENT_TEXT, chain_digest, seal_events
from benchmarks.data import bulk, corpus
from benchmarks.data.corpus import AGENTS, SMALL_TEAM, TEAMS, Story, teams_of
from benchmarks.data.specimens import Pattern, Specimen, tables
from core.database import execute
from core.tasks import without_waking
from delivery.models import SandboxEntry
from integrations.configuration import save_mailbox
from integrations.models import Mailbox
from knowledge.importing import files_at, import_files
from knowledge.indexing import index_versions
from operations.schema import migrate
from oversight.tasks import count_past_days
from tickets.models import TicketTerms
from tickets.search import terms_of

TICKETS_A_SEAL = 100
TERMS = TicketTerms._meta.db_table
_ADD_CUSTOMERS = """
WITH seen AS (SELECT DISTINCT customer_id AS id, customer_email FROM shop_order),
     added AS (INSERT INTO shop_customer (id, name, created_at) SELECT id, '', now() FROM seen)
INSERT INTO shop_contact (id, customer_id, kind, value)
SELECT id, id, 'email', customer_email FROM seen;
ANALYZE shop_customer, shop_contact
"""
# By the last bytes of the id, which are random. Of the open tickets a quarter wait, and a tenth of
# the others are overdue. One ticket in sixteen has a common tag, and one in 256 a rare one too.
_WAIT_AND_TAG = """
UPDATE tickets_ticket SET
    snoozed_until = CASE WHEN get_byte(uuid_send(id), 15) < 64 THEN now() + interval '3 days' END,
    due_at = now() + (get_byte(uuid_send(id), 14) - 25) * interval '1 hour'
WHERE status <> 'COMPLETED';
UPDATE tickets_ticket
SET tags = CASE get_byte(uuid_send(id), 13) WHEN 0 THEN ARRAY['late', 'vip'] ELSE ARRAY['late'] END
WHERE get_byte(uuid_send(id), 13) < 16
"""


def load(tickets: int) -> None:
    migrate()
    with without_waking():
        mailboxes, agents = _add_people()
        policies = [path for path in corpus.POLICIES if path.stem != "business-terms"]
        list(import_files(actor=system_user(), found=files_at(policies), terms={}))
        index_versions()
        specimens = [Specimen(at, agents[0], mailboxes[0]) for at in range(len(corpus.TOPICS))]
        patterns = {at: found for at, each in enumerate(specimens) if (found := each.patterns())}
    _remove_specimens()
    seal_events()
    copier = _Copier(
        tickets=tickets,
        now=timezone.now(),
        patterns=patterns,
        columns=tables(),
        mailboxes=[(each.pk, each.team_id) for each in mailboxes],
        agent_ids=[each.pk for each in agents],
        first_seal=Seal.objects.count() + 1,
    )
    bulk.fill(settings.DATABASE_URL, [*tables(), TERMS], tickets, copier.copy)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT setval(pg_get_serial_sequence('shop_order', 'id'), %s)", [tickets + 1]
        )
    execute(_ADD_CUSTOMERS)
    execute(_WAIT_AND_TAG)
    execute("VACUUM ANALYZE tickets_ticket")
    _chain_seals(copier.first_seal, copier.seal_of(tickets - 1))
    count_past_days()


def _add_people() -> tuple[list[Mailbox], list[User]]:
    actor = system_user()
    teams = [members.create_team(actor=actor, slug=f"team{at}") for at in range(TEAMS)]

    def add(login: str, role: str, places: list[int]) -> User:
        email, admin = f"{login}@shop.test", login == "admin"
        user = members.create_user(actor=actor, email=email, name=login.title(), admin=admin)
        for at in places:
            members.grant_role(actor=actor, user=user, team=teams[at], role=role)
        return user

    agents = [add(f"agent{at}", "agent", teams_of(at)) for at in range(AGENTS)]
    agents.append(add("small", "agent", [SMALL_TEAM]))
    for role in ("supervisor", "editor", "auditor", "integration"):
        add(role, role, teams_of(0))
    add("admin", "", [])
    User.objects.people().update(password=make_password(corpus.PASSWORD))
    values = [{"team": team, "address": corpus.mailbox(at)} for at, team in enumerate(teams)]
    return [save_mailbox(actor=actor, values=each) for each in values], agents


def _remove_specimens() -> None:
    others = dict.fromkeys([TERMS, DraftOpening._meta.db_table, SandboxEntry._meta.db_table], ())
    with bulk.connect(settings.DATABASE_URL) as database:
        for table, columns in {**tables(), **others}.items():
            condition = "ticket_id IS NOT NULL" if "ticket_id" in columns else "TRUE"
            database.execute(f"DELETE FROM {table} WHERE {condition}")


@dataclass(frozen=True)
class _Copier:
    tickets: int
    now: datetime
    patterns: dict[int, dict[str, Pattern]]
    columns: dict[str, list[str]]
    mailboxes: list[tuple[int, int]]
    agent_ids: list[int]
    first_seal: int

    def seal_of(self, number: int) -> int:
        return self.first_seal + number // TICKETS_A_SEAL

    def copy(self, numbers: range) -> None:
        columns = self.columns | {TERMS: ["ticket_id", "terms"]}
        rows: dict[str, list[str]] = {table: [] for table in columns}
        spare = next(iter(self.patterns.values()))
        for story in map(corpus.story, numbers):
            fields = self._fields(story)
            pattern = self.patterns.get(story.topic, spare)[story.stage(self.tickets)]
            for table, text in pattern.items():
                rows[table].append(text.format_map(fields))
            ticket_id = "{id_starts[0]}-7000-{id_end}".format_map(fields)
            who = (ticket_id[-8:], story.email, story.name)
            said = (story.subject, story.question, story.reply, story.answer)
            terms = terms_of(UUID(ticket_id), fields["team_id"], *who, *said)
            rows[TERMS].append(f"""{ticket_id}\t{{"{'","'.join(terms)}"}}\n""")
        with bulk.connect(settings.DATABASE_URL) as database:
            for table, lines in rows.items():
                statement = f"""COPY {table} ("{'", "'.join(columns[table])}") FROM STDIN"""
                with database.cursor().copy(statement) as copy:
                    copy.write("".join(lines))

    def _fields(self, story: Story) -> dict[str, Any]:
        moments, address = story.moments(self.tickets, self.now), corpus.mailbox(story.team)
        starts = [f"{int(moment.timestamp() * 1000):012x}" for moment in moments]
        digest = hashlib.sha256(str(story.number).encode()).hexdigest()
        mails = [story.mail(to=address), story.mail(to=address, replying_to="reply@shop.test")]
        return {
            "story": story,
            "times": [moment.isoformat() for moment in moments],
            "id_starts": [f"{start[:8]}-{start[8:]}" for start in starts],
            "id_end": f"8{digest[-15:-12]}-{digest[-12:]}",
            "digest": digest[:28],
            "mails": [mail.hex() for mail in mails],
            "customer_id": hashlib.md5(story.email.encode()).hexdigest(),
            "mailbox": address,
            "mailbox_id": self.mailboxes[story.team][0],
            "team_id": self.mailboxes[story.team][1],
            "agent_id": self.agent_ids[story.agent],
            "order": corpus.order_number(story.number),
            "order_id": story.number + 1,
            "seal": self.seal_of(story.number),
        }


def _chain_seals(first: int, last: int) -> None:
    """Real seals over the loaded events, so that `verify_audit` accepts the log."""
    previous = Seal.objects.get(number=first - 1).digest
    with connection.cursor() as cursor:
        for number in range(first, last + 1):
            cursor.execute(
                f"""SELECT count(*), encode(sha256(convert_to(
                    string_agg({EVENT_TEXT}, E'\\n' ORDER BY id), 'UTF8')), 'hex')
                FROM audit_auditevent WHERE seal_id = %s""",
                [number],
            )
            count, digest = cursor.fetchone()
            seal = Seal(number=number, event_count=count, events_digest=digest)
            previous = seal.digest = chain_digest(previous, seal)
            seal.save(force_insert=True)
