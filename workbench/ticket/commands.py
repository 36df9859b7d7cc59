"""What each button of the ticket screen does: read its fields and call one service.

A command returns the composer to show next, None to leave it alone, or a response of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _

from ai_runs.models import Decision, RunStatus
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_choice, clean_text
from desk import attachments, customers, holding, retrying, risk_flags, runs, settling, working
from desk.confirmations import decide
from tickets.choices import ActionKind
from tickets.models import Ticket
from tickets.notifications import mentioned_on
from tickets.states import Status
from workbench.inbox.selection import Selection
from workbench.pages import SignedIn, go_to, read_id
from workbench.people import chosen_assignee
from workbench.ticket import typed
from workbench.ticket.changes import Seen
from workbench.ticket.composer import Composer
from workbench.ticket.screen import active_run


@dataclass(frozen=True)
class Call:
    request: SignedIn
    ticket: Ticket
    composer: Composer
    seen: Seen

    def field(self, name: str) -> str:
        given = self.request.POST.get(name, "")
        return clean_text(given, field=name, limit=working.MAX_NOTE_CHARS, required=False)

    def id(self, name: str) -> UUID:
        return read_id(self.field(name), field=name)

    @property
    def on_ticket(self) -> dict[str, Any]:
        return {"actor": self.request.user, "ticket_id": self.ticket.pk}

    @property
    def as_seen(self) -> dict[str, Any]:
        return self.on_ticket | {"expected_version": self.seen.version}

    def next_url(self) -> str:
        """Ask before the ticket leaves its list, while it still has a place there."""
        return Selection.of(self.request.GET).next_to_work_on(self.request.user, self.ticket)

    def leave(self, url: str, message: str) -> HttpResponse:
        messages.success(self.request, message)
        return go_to(self.request, url)


Command = Callable[[Call], Composer | HttpResponse | None]


def reject(call: Call) -> Composer:
    reason = call.field("reason")
    decide(**call.as_seen, run_id=call.id("draft"), decision=Decision.REJECTED, reason=reason)
    return replace(call.composer, run="")


def hand_off(call: Call) -> HttpResponse:
    url, reason = call.next_url(), call.field("reason")
    if call.field("draft"):
        decision = Decision.HUMAN_HANDOFF
        decide(**call.as_seen, run_id=call.id("draft"), decision=decision, reason=reason)
    else:
        working.escalate_ticket(**call.as_seen, reason=reason)
    typed.hand_over(call.ticket, call.composer)
    return call.leave(url, _("%s is with a supervisor now.") % call.ticket)


def close(call: Call) -> HttpResponse:
    url = call.next_url()
    working.close_ticket(**call.as_seen, reason=call.field("reason"))
    return call.leave(url, _("%s was closed without a reply.") % call.ticket)


def reopen(call: Call) -> None:
    working.reopen_ticket(**call.as_seen, reason=call.field("reason"))


def note(call: Call) -> Composer:
    working.add_note(**call.on_ticket, body=call.composer.note)
    told = set(mentioned_on(call.ticket, call.composer.note)) - {call.request.user}
    if told:
        messages.success(call.request, _("Told: %s") % ", ".join(sorted(map(str, told))))
    return replace(call.composer, note="")


def assign(call: Call) -> None:
    assignee = chosen_assignee(call.request.user, call.field("assignee"))
    working.assign_ticket(**call.as_seen, assignee=assignee)


def triage(call: Call) -> None:
    category, priority = call.field("category"), call.field("priority")
    working.triage_ticket(**call.as_seen, category=category, priority=priority)


def facts(call: Call) -> None:
    order, product, region = map(call.field, ["fact_order", "fact_product", "fact_region"])
    working.change_facts(**call.as_seen, order=order, product=product, region=region)


def move(call: Call) -> HttpResponse:
    url = call.next_url()
    moved = working.move_ticket(**call.as_seen, team=call.field("team"))
    done = _("%(ticket)s was moved to %(team)s.") % {"ticket": moved, "team": moved.team}
    return call.leave(url, done)


def share(call: Call) -> None:
    stopping = call.field("unshare")
    email = stopping or call.field("email")
    working.share_ticket(**call.on_ticket, email=email, shared=not stopping)
    done = _("%s can no longer read this.") if stopping else _("%s can now read this ticket.")
    messages.success(call.request, done % email)


def redraft(call: Call) -> None:
    runs.request_run(**call.on_ticket)


def use_draft(call: Call) -> Composer:
    run = active_run(call.ticket, runs.latest_run(call.ticket))
    return call.composer.starting_from(
        run if run and run.status == RunStatus.WAIT_CONFIRM else None
    )


def reuse(call: Call) -> Composer:
    """Start from an approved reply that never left or, with none named, one handed off."""
    if not call.field("action_id"):
        if not (handed := typed.handed_over(call.ticket)):
            raise Conflict("STALE_REPLY", _("The ticket has moved on since it was handed off."))
        return replace(call.composer, **handed.parts()["reply"])
    replies = call.ticket.actions.filter(kind=ActionKind.REPLY)
    reply = replies.filter(pk=call.id("action_id")).first()
    if reply is None:
        raise NotFound()
    return call.composer.reusing(reply)


def attach(call: Call) -> Composer:
    if not (kept := keep_uploads(call, "upload")):
        raise Invalid("FILE_REQUIRED", _("Choose a file."), field="upload")
    return replace(call.composer, attachments=call.composer.attachments + kept)


def keep_uploads(call: Call, field: str) -> list[str]:
    uploads = call.request.FILES.getlist(field)
    attachments.check_reply_size(sum(upload.size or 0 for upload in uploads))
    files = [
        attachments.File(each.name or "", each.content_type or "", each.read()) for each in uploads
    ]
    return [str(attachments.upload_attachment(**call.on_ticket, file=file).pk) for file in files]


def elsewhere(call: Call) -> None:
    settling.record_done_elsewhere(
        **call.as_seen,
        kind=call.field("kind"),
        reference=call.field("reference"),
        proposal={name: call.field(f"done_{name}") for name in ("order", "amount", "currency")},
    )


def complete(call: Call) -> None:
    settling.complete_task(
        **call.on_ticket,
        action_id=call.id("action_id"),
        reference=call.field("reference"),
    )


def release(call: Call) -> HttpResponse | None:
    # Someone who has begun another reply is not finished with the ticket.
    url, keep_open = call.next_url(), call.composer.keep_open or call.composer.edited
    action = holding.release_action(
        **call.as_seen, action_id=call.id("action_id"), keep_open=keep_open
    )
    if action.ticket.status != Status.COMPLETED or call.ticket.status == Status.COMPLETED:
        return None
    return call.leave(url, _("Released. %s is done.") % call.ticket)


def drop(call: Call) -> None:
    settling.withdraw_action(**call.on_ticket, action_id=call.id("action_id"))


def settle(call: Call) -> None:
    outcome = clean_choice(call.field("outcome"), ("succeeded", "failed"), field="outcome")
    settling.settle_action(
        **call.on_ticket,
        action_id=call.id("action_id"),
        succeeded=outcome == "succeeded",
        reason=call.field("reason"),
        reference=call.field("reference"),
    )


def retry(call: Call) -> None:
    reason = call.field("override_reason")
    retrying.retry_action(**call.on_ticket, action_id=call.id("action_id"), override_reason=reason)


def clear_flags(call: Call) -> None:
    risk_flags.clear_flags(**call.as_seen, reason=call.field("reason"))


def vouch(call: Call) -> None:
    customers.vouch_for_sender(**call.as_seen, reason=call.field("reason"))


def link(call: Call) -> None:
    customers.link_customer(
        **call.as_seen, known_as=call.field("known_as"), reason=call.field("reason")
    )


def unlink(call: Call) -> None:
    customers.unlink_address(**call.as_seen, reason=call.field("reason"))


def customer(call: Call) -> None:
    address, name, reason = map(call.field, ["customer_email", "customer_name", "reason"])
    customers.change_customer(
        **call.as_seen, customer_email=address, customer_name=name, reason=reason
    )
