"""A rehearsal's report, and what a lead or an editor does from it."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts.access import Perm, teams_with
from accounts.models import User
from core.errors import Conflict, Invalid
from evals.models import EvalRun, Kind, Status
from evals.rehearsal import review
from evals.rehearsal.report import report_of, rows_of
from workbench.pages import SignedIn, require_form, show_refusal


class PolicyForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    slug = forms.CharField(label=_("Slug"), required=False, max_length=200)
    text = forms.CharField(label=_("Text"), widget=forms.Textarea(attrs={"rows": 16}))


def has_rehearsed() -> bool:
    return EvalRun.objects.filter(kind=Kind.REHEARSAL, status=Status.FINISHED).exists()


def report_context(user: User, run: EvalRun) -> dict[str, Any]:
    own = rows_of(user, run).filter(ticket__team__in=teams_with(user, Perm.SUPERVISE))
    return {
        "run": run,
        "report": report_of(user, run),
        "markable": {str(pk) for pk in own.values_list("ticket", flat=True)},
        "edits": Perm.EDIT_KNOWLEDGE in user.grants,
    }


@require_POST
def mark(request: SignedIn, run_id: UUID, ticket_id: UUID) -> HttpResponse:
    given = request.POST.get("mark", "")
    review.mark_draft(actor=request.user, run_id=run_id, ticket_id=ticket_id, mark=given)
    return redirect(f"{reverse('eval_run', args=[run_id])}#ticket-{ticket_id}")


@require_POST
def keep(request: SignedIn, run_id: UUID, ticket_id: UUID) -> HttpResponse:
    learned = review.keep_as_case(actor=request.user, run_id=run_id, ticket_id=ticket_id)
    messages.success(request, gettext("This case now runs with the gate."))
    return redirect("eval_case", learned.case_id)


@require_form
def start_policy(request: SignedIn, run_id: UUID, topic: UUID) -> HttpResponse:
    missing = review.access_missing(request.user, run_id, topic)
    form = PolicyForm(request.POST or None, initial={"text": review.starting_text(missing)})
    if form.is_valid():
        try:
            version = review.start_policy(
                actor=request.user, run_id=run_id, topic=topic, **form.cleaned_data
            )
            return redirect("document", version.document.slug)
        except (Invalid, Conflict) as refusal:
            show_refusal(form, refusal)
    status = 400 if form.errors else 200
    return render(request, "evals/start_policy.html", {"form": form}, status=status)
