"""One command on many tickets. Each succeeds or is skipped by itself, and a skip says why."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import audited
from core.errors import Conflict, Invalid, Refusal
from core.inputs import clean_choice
from desk import lifecycle, snoozing, spam, tagging, working
from tickets.models import Ticket
from tickets.states import Status
from tickets.tags import clean_tags

COMMANDS = ("close", "spam", "tag", "untag", "move", "snooze")
Step = Callable[[Ticket], object]


class Skipped(NamedTuple):
    id: UUID
    code: str
    detail: str


@dataclass(frozen=True)
class BulkResult:
    done: list[UUID] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def change_tickets(
    *,
    actor: User,
    command: str,
    versions: Mapping[UUID, int],
    tags: Sequence[str] = (),
    team: str = "",
    until: datetime | None = None,
) -> BulkResult:
    """`versions` are the tickets as the person saw them in their list."""
    require_anywhere(actor, Perm.WORK_TICKETS)
    if not 0 < len(versions) <= working.MAX_AT_ONCE:
        detail = _("Choose from 1 to %d tickets.") % working.MAX_AT_ONCE
        raise Invalid("TOO_MANY" if versions else "TICKETS_REQUIRED", detail, field="tickets")
    step = _step(actor, clean_choice(command, COMMANDS, field="command"), tags, team, until)
    result = BulkResult()
    for ticket_id, version in versions.items():
        try:
            with audited():
                step(lifecycle.ticket_to_change(actor, ticket_id, version))
        except Refusal as refusal:
            result.skipped.append(Skipped(ticket_id, refusal.code, refusal.detail))
        else:
            result.done.append(ticket_id)
    return result


def _step(
    actor: User, command: str, tags: Sequence[str], team: str, until: datetime | None
) -> Step:
    """What is wrong with the request itself is refused here, before any ticket changes."""
    if command in ("close", "spam"):
        return partial(_close, actor, as_spam=command == "spam")
    if command == "move":
        return partial(working.move, actor, to=working.team_named(team))
    if command == "snooze":
        if until is None:
            raise Invalid("UNTIL_REQUIRED", _("Choose a time."), field="until")
        return partial(_snooze, actor, until=until)
    named = set(clean_tags(tags))
    if not named:
        raise Invalid("TAGS_REQUIRED", _("Name a tag."), field="tags")
    combine = set.union if command == "tag" else set.difference
    return lambda ticket: tagging.set_tags(actor, ticket, combine(set(ticket.tags), named))


def _close(actor: User, ticket: Ticket, *, as_spam: bool) -> None:
    _refuse_if_reserved(ticket)
    if lifecycle.held_on(ticket):
        raise Conflict("ACTION_HELD", _("An approval is on hold. Open the ticket and decide it."))
    if as_spam:
        spam.close_as_spam(actor, ticket, block=False)
    elif ticket.status == Status.COMPLETED:
        raise Conflict("TICKET_COMPLETED", _("It is done already."))
    else:
        working.close(actor, ticket)


def _snooze(actor: User, ticket: Ticket, *, until: datetime) -> None:
    _refuse_if_reserved(ticket)
    snoozing.snooze(actor, ticket, until)


def _refuse_if_reserved(ticket: Ticket) -> None:
    """Also for a supervisor, who has seen only a row."""
    if ticket.needs_supervisor:
        raise Conflict("SUPERVISOR_REQUIRED", _("A supervisor must open this one and decide it."))
