"""What an agent can do with the assistant, from the panel or over REST."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from ai_runs.assistant import phrases
from ai_runs.assistant.models import UNANSWERED, Conversation, Turn, TurnStatus
from ai_runs.models import AIRun
from audit.trail import audited, denied, move, record
from core.context import origin
from core.database.prepared import prepared
from core.errors import Conflict
from core.inputs import clean_text
from core.tasks import wake
from core.text.language import language_of
from desk import lifecycle
from desk.assistant import gates, previews
from tickets.access import access_ticket
from tickets.models import Ticket

MAX_TEXT_CHARS = 2000
MAX_UNANSWERED = 5
TURNS_SHOWN = 30


@dataclass(frozen=True)
class State:
    ticket: Ticket
    turns: list[Turn]
    changes: list[str]
    staged: AIRun | None
    has_model: bool

    @property
    def busy(self) -> bool:
        return any(turn.status in UNANSWERED for turn in self.turns)


def state_of(*, actor: User, ticket_id: UUID) -> State:
    ticket = access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS)
    record("assistant.viewed", actor=actor, target=ticket)
    conversation = ticket.conversations.filter(user=actor).first()
    if conversation is None:
        return State(ticket, [], [], None, gates.has_model())
    turns = list(conversation.turns.defer("calls").reverse()[:TURNS_SHOWN])[::-1]
    changes = conversation.changes if conversation.thread_version == ticket.thread_version else []
    return State(ticket, turns, changes, previews.staged_run(conversation), gates.has_model())


def say(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    run_id: UUID | None,
    text: str,
    closes: bool = False,
    composer_differs: bool = False,
) -> Turn:
    """`run_id` is the draft that the agent has before them; `closes` is the preview button.

    What needs no model is answered at once. The rest is answered by a worker, in order.
    """
    with audited():
        ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
        text = clean_text(text, field="text", limit=MAX_TEXT_CHARS, required=not closes)
        conversation = _resume(actor, ticket, run_id)
        if run_id and run_id != ticket.active_run_id and phrases.is_one_of(phrases.SEND, text):
            detail = _("That draft is no longer the one waiting. Nothing was sent.")
            stale = Conflict("STALE_RUN", detail, field="ai_run_id", current_version=ticket.version)
            raise denied(stale, actor=actor, target=ticket)
        unanswered = conversation.turns.filter(status__in=UNANSWERED).count()
        if unanswered >= MAX_UNANSWERED:
            raise Conflict("ASSISTANT_BUSY", _("Wait for the assistant to catch up."))
        last = conversation.turns.defer("calls").last()
        turn = conversation.turns.create(
            text=text,
            closes=closes or phrases.split_closing(text)[1],
            language=_language(text),
            request_id=origin().request_id,
            ticket_version=expected_version,
            displayed_run_id=run_id,
            composer_differs=composer_differs,
            follows=last.kind if last and run_id and last.run_id == run_id else "",
        )
        record("turn.queued", actor=actor, target=turn, run_id=run_id)
        if not unanswered:
            begin(turn)
    switch_to(actor=actor, ticket_id=ticket_id)
    return turn


def switch_to(*, actor: User, ticket_id: UUID) -> None:
    """The agent has turned to this ticket, so nothing stays staged for them on another."""
    if elsewhere := [pk for (pk,) in _staged_elsewhere(actor.pk, ticket_id)]:
        Conversation.objects.filter(pk__in=elsewhere).update(staged=None)


@prepared
def _staged_elsewhere(user_id: int, ticket_id: UUID) -> QuerySet[Conversation, tuple[int]]:
    staged = Conversation.objects.filter(user_id=user_id, staged__isnull=False)
    return staged.exclude(ticket_id=ticket_id).values_list("pk")


def erase_turns(ticket_ids: Collection[UUID]) -> int:
    """Remove all that was said on these tickets. The audit log keeps only ids and codes."""
    _total, by_model = Conversation.objects.filter(ticket_id__in=ticket_ids).delete()
    return by_model.get(Turn._meta.label, 0)


def begin(turn: Turn) -> None:
    """Deal with the oldest unanswered turn of a locked conversation."""
    with translation.override(turn.language):
        reply = gates.intercept(turn)
    if reply:
        answer(turn, reply, actor=turn.conversation.user)
    else:
        turn.conversation.save()
        wake("desk.answer_turn", str(turn.pk))


def answer(turn: Turn, reply: gates.Reply, *, actor: User | None = None, intent: str = "") -> None:
    conversation = turn.conversation
    conversation.save()
    run_id = reply.run.pk if reply.run else None
    data = {"kind": reply.kind, "code": reply.code, "intent": intent, "run_id": run_id}
    shown = {"kind": reply.kind, "code": reply.code, "reply": reply.text, "preview": reply.preview}
    move(turn, TurnStatus.ANSWERED, actor=actor, data=data, run_id=run_id, **shown)
    if following := conversation.turns.filter(status=TurnStatus.QUEUED).first():
        following.conversation = locked(conversation.pk)
        begin(following)


def locked(conversation_id: int) -> Conversation:
    """A fresh copy, for a caller who holds its ticket's lock."""
    rows = Conversation.objects.select_related("ticket", "user")
    return rows.select_for_update(of=["self"], no_key=True).get(pk=conversation_id)


def _resume(actor: User, ticket: Ticket, run_id: UUID | None) -> Conversation:
    conversation = locked(ticket.conversations.get_or_create(user=actor)[0].pk)
    if conversation.thread_version != ticket.thread_version:
        conversation.changes, conversation.thread_version = [], ticket.thread_version
    conversation.staged = previews.staged_run(conversation) or _adopted(conversation, run_id)
    conversation.active_at = timezone.now()
    conversation.save()
    return conversation


def _adopted(conversation: Conversation, run_id: UUID | None) -> AIRun | None:
    """The ticket's ordinary draft counts as staged the first time that the agent names it."""
    run = previews.waiting_run(conversation.ticket)
    if run is None or run.pk != run_id or run.from_assistant:
        return None
    named = conversation.turns.filter(Q(displayed_run_id=run_id) | Q(run_id=run_id))
    return None if named.exists() else run


def _language(text: str) -> str:
    if language_of(text).startswith("zh"):
        return "zh-hans"
    return translation.get_language() or settings.LANGUAGE_CODE
