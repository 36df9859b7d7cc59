"""The same tickets in django-helpdesk's tables, as its own mail and reply code leave them."""

from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from benchmarks.data import bulk, corpus

OPEN, REOPENED, RESOLVED, CLOSED = 1, 2, 3, 4
_TICKETS = """COPY helpdesk_ticket (id, title, queue_id, created, modified, submitter_email,
    assigned_to_id, status, on_hold, description, priority, secret_key) FROM STDIN"""
_FOLLOW_UPS = """COPY helpdesk_followup (ticket_id, date, title, comment, public, user_id,
    new_status, message_id, email_recipients) FROM STDIN"""


def load(url: str, tickets: int) -> None:
    """Ticket, queue and user ids are the corpus's numbers plus one."""
    tables = ["helpdesk_ticket", "helpdesk_followup"]
    bulk.fill(url, tables, tickets, partial(_copy, url, tickets, datetime.now(UTC)))
    with bulk.connect(url) as database:
        database.execute("SELECT setval('helpdesk_ticket_id_seq', %s)", [tickets + 1])


def reply_id(number: int) -> str:
    return f"{number}.reply@shop.test"


def _copy(url: str, tickets: int, now: datetime, numbers: range) -> None:
    rows: dict[str, list[tuple[object, ...]]] = {_TICKETS: [], _FOLLOW_UPS: []}
    for story in map(corpus.story, numbers):
        at, stage, number = story.moments(tickets, now), story.stage(tickets), story.number
        pk, agent, mailed = number + 1, story.agent + 1, f"E-Mail Received from {story.email}"
        owner = None if stage == "unassigned" else agent
        status, changed = (CLOSED, at[3]) if stage == "closed" else (REOPENED, at[2])
        ticket = (pk, story.subject, story.team + 1, at[0], changed, story.email, owner, status)
        rows[_TICKETS].append((*ticket, False, story.question, 3, str(UUID(int=pk))))
        asked, answered = (f"<{number}.{turn}@mail.test>" for turn in (1, 2))
        rows[_FOLLOW_UPS] += [
            (pk, at[0], mailed, story.question, True, None, None, asked, "[]"),
            (pk, at[1], "Reply", story.reply, True, agent, RESOLVED, f"<{reply_id(number)}>", "[]"),
            (pk, at[2], mailed, story.answer, True, None, REOPENED, answered, "[]"),
        ]
    with bulk.connect(url) as database:
        for statement, values in rows.items():
            with database.cursor().copy(statement) as copy:
                for row in values:
                    copy.write_row(row)
