"""The thread in order: messages, notes, rejections, and actions with their delivery status."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ai_runs.models import Confirmation, Decision
from core.database.prepared import prepared, prepared_objects
from tickets.access import parts_of
from tickets.choices import MAIL_KINDS, UNTRUSTED, ActionKind, Trust
from tickets.models import Action, Attachment, Message, Note, Ticket
from tickets.states import UNSETTLED
from workbench.ticket import explanations
from workbench.ticket.action_words import describe
from workbench.ticket.contents import Contents
from workbench.ticket.marking import figures_in, marked

MAX_SHOWN_ENTRIES = 50

_OTHERS: dict[str, object] = {
    Message.Author.PARTICIPANT: gettext_lazy("In Cc, not the customer"),
    Message.Author.THIRD_PARTY: gettext_lazy("The customer doesn’t see this"),
}


@dataclass(frozen=True)
class Delivery:
    action: Action
    label: object
    tone: str
    explanation: object
    is_task: bool

    @classmethod
    def of(cls, action: Action) -> "Delivery":
        return cls(
            action,
            explanations.delivery_label(action),
            explanations.tone_of(action),
            explanations.explain_action(action),
            explanations.is_task(action),
        )


@dataclass(frozen=True)
class Entry:
    kind: str
    at: datetime
    who: object
    text: object
    tag: object = ""
    files: Sequence[Attachment] = ()
    delivery: Delivery | None = None
    message: Message | None = None
    doubt: object = ""
    subject: str = ""
    to: Sequence[str] = ()
    cc: Sequence[str] = ()


def latest_of(entries: Sequence[Entry]) -> list[Entry]:
    """What a long thread shows at first: its end, and whatever is approved and unfinished."""
    earlier, newest = entries[:-MAX_SHOWN_ENTRIES], entries[-MAX_SHOWN_ENTRIES:]
    unsettled = [e for e in earlier if e.delivery and e.delivery.action.status in UNSETTLED]
    return [*unsettled, *newest]


def timeline(
    ticket: Ticket, contents: Contents, files: Sequence[Attachment], order_numbers: Collection[str]
) -> list[Entry]:
    actions = parts_of(ticket, Action, "approved_by") if contents.has_actions else ()
    notes = parts_of(ticket, Note, "author") if contents.has_notes else ()
    messages = _messages(ticket.pk)
    entries = [
        *(_message(ticket, message, files, order_numbers) for message in messages),
        *(_action(action, files, order_numbers) for action in actions),
        *(_note(note, files) for note in notes),
        *(_rejections(ticket) if contents.has_decisions else ()),
    ]
    # A reply comes after the deed that it waits for, which was approved in the same moment.
    return sorted(entries, key=lambda entry: (entry.at, entry.kind == "reply"))


@prepared_objects(Message, annotated=["mail_id", "is_folded"])
def _messages(ticket_id: UUID) -> QuerySet[Message]:
    """A reply of ours is shown by its action, which also knows how its delivery went."""
    return Message.objects.filter(ticket_id=ticket_id, action=None).annotate(
        mail_id=F("mail__id"), is_folded=F("mail__folded")
    )


def _message(
    ticket: Ticket, message: Message, files: Sequence[Attachment], order_numbers: Collection[str]
) -> Entry:
    theirs = message.author != Message.Author.AGENT
    other = _OTHERS.get(message.author)
    known = (ticket.mailbox, ticket.customer_email)
    return Entry(
        "side" if message.side_thread else "copied" if other else "customer" if theirs else "reply",
        message.created_at,
        (message.sender_name or message.sender_email or ("?" if other else ticket.customer_email))
        if theirs
        else message.sender_name or _("Support"),
        partial(_with_figures, message.body, order_numbers),
        tag=_("Automatic") if message.automatic else _no_reply_needed(message),
        files=[each for each in files if each.message_id == message.pk],
        message=message,
        doubt=other or (Trust(message.trust).label if message.trust in UNTRUSTED else ""),
        to=message.to if set(message.to).difference(known) else (),
        cc=message.cc,
    )


def _with_figures(text: str, order_numbers: Collection[str]) -> str:
    """Called by the template, and so only for the entries that it shows."""
    return marked(text, figures_in(text, order_numbers))


def _no_reply_needed(message: Message) -> str:
    return _("Needs no reply") if message.acknowledgement else ""


def summary_of(action: Action) -> str:
    if action.kind in MAIL_KINDS:
        return action.text
    proposal = action.proposal
    return f"{describe(proposal)}\n{proposal.address}".strip()


def _action(action: Action, files: Sequence[Attachment], order_numbers: Collection[str]) -> Entry:
    text, aside = summary_of(action), action.kind == ActionKind.SIDE_MAIL
    return Entry(
        "side" if aside else "reply" if action.kind == ActionKind.REPLY else "deed",
        action.created_at,
        action.approved_by or _("Auto-send"),
        partial(_with_figures, text, order_numbers),
        files=[each for each in files if each.action_id == action.pk],
        delivery=Delivery.of(action),
        tag=_("Side thread") if aside else "",
        subject=action.payload.get("subject", "") if aside else "",
        to=action.recipients[:1] if aside or action.cc else (),
        cc=action.cc,
    )


def _note(note: Note, files: Sequence[Attachment]) -> Entry:
    own = [each for each in files if each.note_id == note.pk]
    who = note.author_name or note.author
    return Entry("note", note.created_at, who, note.body, note.get_kind_display(), own)


def _rejections(ticket: Ticket) -> list[Entry]:
    return [
        Entry("note", at, name or email, reason, tag=_("Draft rejected"))
        for at, name, email, reason in _rejected(ticket.pk)
    ]


@prepared
def _rejected(ticket_id: UUID) -> QuerySet[Confirmation, tuple[datetime, str, str, str]]:
    rejected = Confirmation.objects.filter(ticket_id=ticket_id, action=Decision.REJECTED.value)
    return rejected.values_list("created_at", "actor__name", "actor__email", "reason")
