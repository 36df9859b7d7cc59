"""Cases learned from tickets."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Perm, can, require
from core.errors import Invalid
from evals import learning
from workbench.evals.forms import CaseForm
from workbench.pages import SignedIn, require_form


@require_POST
def make_case(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    learned = learning.learn_case(actor=request.user, ticket_id=ticket_id)
    messages.success(request, _("This case now runs with the gate."))
    return redirect("eval_case", learned.case_id)


@require_form
def case_page(request: SignedIn, case_id: str) -> HttpResponse:
    learned = learning.access_learned(request.user, case_id)
    form = CaseForm(initial={"text": learning.as_yaml(learned)})
    if request.method == "POST":
        require(request.user, Perm.SUPERVISE, learned.ticket.team_id)
        form = CaseForm(request.POST)
    if form.is_valid():
        try:
            learning.revise_case(actor=request.user, case_id=case_id, **form.cleaned_data)
            messages.success(request, _("The case was saved."))
            return redirect("eval_case", case_id)
        except Invalid as refusal:
            form.add_error("text", refusal.detail)
    may_edit = can(request.user, Perm.SUPERVISE, learned.ticket.team_id)
    context = {"learned": learned, "form": form, "may_edit": may_edit}
    return render(request, "evals/case.html", context, status=400 if form.errors else 200)


@require_POST
def delete_case(request: SignedIn, case_id: str) -> HttpResponse:
    learning.forget_case(actor=request.user, case_id=case_id)
    messages.success(request, _("The case was deleted."))
    return redirect("evals")
