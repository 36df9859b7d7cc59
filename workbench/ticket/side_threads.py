"""The dialog that writes to somebody other than the customer, and its button."""

from typing import Any

from django.contrib import messages
from django.utils.translation import gettext as _

from audit.trail import audited
from core.errors import NotFound
from desk.side_threads import SideMail, approve_side_mail, first_of_thread
from desk.signatures import signature_for
from tickets.choices import ActionKind
from tickets.models import Action, Ticket
from tickets.recipients import split_addresses
from tickets.states import ActionStatus
from workbench.pages import SignedIn, read_id
from workbench.ticket.commands import Call, keep_uploads

MAX_SUGGESTED = 50


def side_mail(call: Call) -> None:
    posted = call.request.POST
    to, *others = split_addresses(call.field("side_to")) or [""]
    with audited():  # A refused mail leaves no upload behind.
        files = [*posted.getlist("side_files"), *keep_uploads(call, "side_upload")]
        mail = SideMail(
            to=to,
            cc=[*others, *split_addresses(call.field("side_cc"))],
            subject=call.field("side_subject"),
            thread=call.field("side_thread"),
            body=posted.get("side_body", ""),
            signature="" if "side_unsigned" in posted else call.field("side_signature"),
            attachment_ids=[read_id(each, field="files") for each in files],
            wait="side_wait" in posted,
        )
        action = approve_side_mail(**call.as_seen, mail=mail)
    messages.success(call.request, _("Mail to %s approved.") % ", ".join(action.recipients))


def side_mail_dialog(request: SignedIn, ticket: Ticket) -> dict[str, Any]:
    sent = Action.objects.filter(kind=ActionKind.SIDE_MAIL, status=ActionStatus.SUCCEEDED)
    latest = sent.filter(ticket__team_id=ticket.team_id).reverse()[:MAX_SUGGESTED]
    return {
        "mail": _continuing(ticket, request.GET.get("action_id", "")),
        "written_to": sorted(filter(None, set(latest.values_list("payload__to", flat=True)))),
        "signature": signature_for(request.user, ticket),
        "files": ticket.attachments.filter(message__isnull=False),
    }


def _continuing(ticket: Ticket, entry_id: str) -> dict[str, Any]:
    """The fields for going on from a mail of ours, or from an answer to one."""
    if not entry_id:
        return {}
    pk = read_id(entry_id, field="action_id")
    if ours := ticket.actions.filter(pk=pk, kind=ActionKind.SIDE_MAIL).first():
        never_left = ours.status in (ActionStatus.CANCELLED, ActionStatus.FAILED)
        if never_left and first_of_thread(ticket, ours.payload["thread"]) == ours:
            return {**ours.payload, "thread": ""}
        return {**ours.payload, "body": ours.payload["body"] if never_left else ""}
    answer = ticket.messages.exclude(side_thread="").filter(pk=pk).first()
    if answer is None:
        raise NotFound()
    first = first_of_thread(ticket, answer.side_thread)
    return {**first.payload, "to": answer.sender_email, "cc": [], "body": ""}
