from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.access import Perm, access_team, can, require_anywhere, teams_with
from accounts.models import Team, User
from core.errors import Conflict, Invalid
from desk.filing import NewTicket, open_ticket
from desk.outbound import start_ticket
from workbench.pages import SignedIn, require_form, show_refusal
from workbench.ticket.composer import short_digest


class TicketForm(forms.Form):
    customer_email = forms.EmailField(
        label=_("Customer’s email"), widget=forms.EmailInput({"autofocus": True})
    )
    customer_name = forms.CharField(label=_("Customer’s name (optional)"), required=False)
    subject = forms.CharField(label=_("Subject"))
    body = forms.CharField(label=_("What the customer said"), widget=forms.Textarea({"rows": 8}))
    team = forms.ChoiceField(label=_("Team"))
    external_id = forms.CharField(widget=forms.HiddenInput, initial=lambda: uuid4().hex)

    def __init__(self, user: User, *args: Any, perm: str = Perm.FILE_TICKETS) -> None:
        super().__init__(*args)
        teams = Team.objects.filter(pk__in=teams_with(user, perm)).order_by("pk")
        self.fields["team"].choices = teams.values_list("slug", "name")  # type: ignore[attr-defined]


@require_form
def new_ticket(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.FILE_TICKETS)
    form = TicketForm(request.user, request.POST or None)
    if form.is_valid():
        fields = dict(form.cleaned_data)
        # A double click or a resent form files one ticket. The same page with other words, as
        # after Back, files another.
        fields["external_id"] = f"form-{short_digest(fields)}"
        team = access_team(request.user, Perm.FILE_TICKETS, fields.pop("team"))
        try:
            filed = open_ticket(actor=request.user, team_id=team.pk, new=NewTicket(**fields))
        except (Invalid, Conflict) as refusal:
            show_refusal(form, refusal)
        else:
            if can(request.user, Perm.VIEW_TICKETS, filed.ticket.team_id):
                return redirect("ticket", filed.ticket.pk)
            messages.success(request, _("A rule gave %s to another team.") % filed.ticket)
            return redirect("inbox")
    status = 400 if form.errors else 200
    context = {"form": form, "may_write": teams_with(request.user, Perm.WORK_TICKETS)}
    return render(request, "inbox/new_ticket.html", context, status=status)


@require_form
def write_first(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.WORK_TICKETS)
    form = TicketForm(request.user, request.POST or None, perm=Perm.WORK_TICKETS)
    del form.fields["body"]
    if form.is_valid():
        fields = form.cleaned_data | {"external_id": f"form-{short_digest(form.cleaned_data)}"}
        try:
            return redirect("ticket", start_ticket(actor=request.user, **fields)[0].pk)
        except (Invalid, Conflict) as refusal:
            show_refusal(form, refusal)
    status = 400 if form.errors else 200
    return render(request, "inbox/write_first.html", {"form": form}, status=status)
