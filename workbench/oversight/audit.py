import json
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from accounts.audit_log import event_names, read_events
from accounts.models import User
from audit.models import AuditEvent
from tickets.models import Ticket
from tickets.search import holding
from workbench.pages import SignedIn

PAGE_SIZE = 100
SHORT_ID_CHARS = 8


class Day(forms.DateField):
    widget = forms.DateInput({"type": "date"})

    def validate(self, value: date | None) -> None:
        if value and not 2000 <= value.year <= 2999:
            raise forms.ValidationError(self.error_messages["invalid"])


class Id(forms.CharField):
    """A whole id, or its end as the log prints it."""

    def clean(self, value: Any) -> str:
        digits = str(super().clean(value)).removeprefix("#").replace("-", "").lower()
        if digits and not re.fullmatch("[0-9a-f]{8}|[0-9a-f]{32}", digits):
            raise forms.ValidationError(_("Give the whole id, or its last eight characters."))
        return digits


def _tickets_ending_in(end: str) -> list[UUID]:
    """The search index knows a ticket by this until it is erased."""
    named = Ticket.objects.filter(pk__endswith=end).values_list("pk", flat=True)
    return list(named.filter(pk__in=holding(end)) or named)


def _requests_ending_in(end: str) -> list[str]:
    """Read from the index of request ids, which is much smaller than the log."""
    named = AuditEvent.objects.filter(request_id__endswith=end)
    return list(named.values_list("request_id", flat=True).distinct())


class Filters(forms.Form):
    name = forms.CharField(
        label=_("Event"),
        required=False,
        widget=forms.TextInput({"placeholder": "reply.approved", "list": "event-names"}),
    )
    actor = forms.EmailField(label=_("Person’s address"), required=False)
    ticket_id = Id(label=_("Ticket id"), required=False)
    request_id = Id(label=_("Request id"), required=False)
    since = Day(label=_("From date"), required=False)
    until = Day(label=_("To date"), required=False)
    denials = forms.BooleanField(label=_("Only denials"), required=False)
    before = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def query(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if email := given.pop("actor", ""):
            known = User.objects.filter(email=email.lower()).values_list("pk", flat=True)
            given["actor_id"] = known.first() or 0
        for name, find in (("ticket_id", _tickets_ending_in), ("request_id", _requests_ending_in)):
            if len(given.get(name, "")) == SHORT_ID_CHARS:
                given[f"{name}__in"] = find(given.pop(name))
        if given.pop("denials", False):
            given["allowed"] = False
        if before := given.pop("before", None):
            given["pk__lt"] = before
        for name, days in (("since", 0), ("until", 1)):
            if name in given:
                day = given[name] + timedelta(days)
                given[name] = datetime.combine(day, time(), timezone.get_current_timezone())
        return given


@require_safe
def audit(request: SignedIn) -> HttpResponse:
    names, form = event_names(request.user), Filters(request.GET)
    valid = form.is_valid()
    found = read_events(actor=request.user, **(form.query() if valid else {}))
    events = list(found[: PAGE_SIZE + 1]) if valid else []
    older = events[PAGE_SIZE - 1].pk if len(events) > PAGE_SIZE else None
    context = {"form": form, "events": event_rows(events[:PAGE_SIZE]), "older": older}
    context["names"] = names
    return render(request, "oversight/audit.html", context, status=200 if valid else 400)


def event_rows(events: Sequence[AuditEvent]) -> list[dict[str, Any]]:
    people = User.objects.in_bulk({event.actor_id for event in events if event.actor_id})
    zone = timezone.get_current_timezone()
    return [
        {
            "id": str(event.pk),
            "at": event.at.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S"),
            "name": event.name,
            "allowed": event.allowed,
            "who": str(people.get(event.actor_id, "Signoff")),
            "ticket_id": str(event.ticket_id or ""),
            "request_id": event.request_id,
            "seal": str(event.seal_id or ""),
            "data": " ".join(
                f"{name}={value if isinstance(value, str) else json.dumps(value)}"
                for name, value in event.data.items()
                if value not in ("", None, [])
            ),
        }
        for event in events
    ]
