"""Starting the gate, a replay or a rehearsal, and reading what came of it."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from accounts.access import Perm, require_anywhere
from core.errors import Conflict, Invalid
from evals import access, gate, planning
from evals.comparison import Verdict
from evals.conditions import differences
from evals.models import Change, EvalRun, Kind, Result, Status
from workbench.evals.display import layer_rows, pairs_of, replayed_row
from workbench.evals.forms import RunForm, WaiverForm
from workbench.evals.rehearsal import report_context
from workbench.pages import SignedIn, require_form

RUNS_A_PAGE = 15
MAX_CASES_LISTED = 200
WAIVER_DAYS = 14


@require_GET
def overview(request: SignedIn) -> HttpResponse:
    user = request.user
    runs = access.visible_runs(user).select_related("requested_by", "candidate__document")
    page = Paginator(runs.order_by("-pk"), RUNS_A_PAGE).get_page(request.GET.get("page"))
    results: dict[UUID, list[Result]] = {run.pk: [] for run in page}
    rows = access.visible_results(user).filter(run__in=results)
    for result in rows.only("run", "critical", "change", "misses", "error", "waiver", "scripted"):
        results[result.run_id].append(result)
    context = {
        "page": page,
        "runs": [(run, Verdict(results[run.pk])) for run in page],
        "may_start": any(perm in user.grants for perm in access.STARTERS),
    }
    if Perm.VIEW_REPORTS in user.grants:
        context["learned"] = access.visible_learned(user).order_by("-pk")[:MAX_CASES_LISTED]
        context["sees_learned"] = True
    return render(request, "evals/overview.html", context)


@require_form
def new_run(request: SignedIn, kind: str) -> HttpResponse:
    access.teams_for(request.user, access.STARTERS)
    given = request.POST if request.method == "POST" else None
    form = RunForm(request.user, kind, given, initial=request.GET.dict())
    estimate = ""
    if form.is_valid():
        # The estimate that was shown holds only for the choices that it was shown for.
        accepted = request.POST.get("accepted") == repr(form.cleaned_data)
        try:
            run = planning.request_run(
                actor=request.user, kind=kind, accept_cost=accepted, **form.cleaned_data
            )
            return redirect("eval_run", run.pk)
        except (Invalid, Conflict) as refusal:
            if refusal.code == "COST_NOT_ACCEPTED":
                estimate = refusal.detail
            else:
                form.add_error(None, refusal.detail)
    context = {"form": form, "kind": kind, "estimate": estimate}
    context["choices"] = repr(form.cleaned_data) if estimate else ""
    return render(request, "evals/new.html", context, status=400 if form.errors else 200)


@require_GET
def run_page(request: SignedIn, run_id: UUID) -> HttpResponse:
    run = access.access_run(request.user, run_id)
    if run.status != Status.FINISHED:
        response = render(request, "evals/waiting.html", {"run": run})
    elif run.kind == Kind.GATE:
        response = render(request, "evals/gate.html", _gate(request, run))
    elif run.kind == Kind.REHEARSAL:
        response = render(request, "evals/rehearsal.html", report_context(request.user, run))
    else:
        response = render(request, "evals/replay.html", _replay(request, run))
    if run.is_over and "HX-Request" in request.headers:
        response["HX-Refresh"] = "true"
    return response


def _gate(request: SignedIn, run: EvalRun) -> dict[str, Any]:
    user = request.user
    finished = access.visible_runs(user).filter(kind=Kind.GATE, status=Status.FINISHED)
    others = list(finished.exclude(pk=run.pk).order_by("-pk")[:RUNS_A_PAGE])
    other = next((each for each in others if str(each.pk) == request.GET.get("with")), None)
    verdict = Verdict(access.results_of(user, run))
    pairs = pairs_of(verdict.results, access.results_of(user, other) if other else None)
    earlier = other.conditions if other else run.baseline_conditions
    before, now = access.visible_conditions(user, earlier, run.conditions)
    groups = {
        "changed": (_("Changed"), [pair for pair in pairs if pair.notable]),
        "failing": (_("Failing"), [pair for pair in pairs if not pair.result.passed]),
        "all": (_("All cases"), pairs),
    }
    show = request.GET.get("show", "")
    if show not in groups:
        show = next((name for name in ("changed", "failing") if groups[name][1]), "all")
    accepted = any(result.accepted_at for result in verdict.results)
    return {
        "run": run,
        "verdict": verdict,
        "layers": layer_rows(verdict),
        "other": other,
        "others": others,
        "conditions": sorted(
            now.items(), key=lambda item: (item[0].startswith("policy:"), item[0])
        ),
        "changed_conditions": differences(before, now),
        "tabs": [(name, label, len(rows)) for name, (label, rows) in groups.items()],
        "show": show,
        "pairs": groups[show][1],
        "accepted": accepted,
        "supervises": Perm.SUPERVISE in user.grants,
    }


def _replay(request: SignedIn, run: EvalRun) -> dict[str, Any]:
    rows = access.replayed_in(request.user, run)
    notable = [row for row in rows if row.is_notable]
    notable.sort(key=lambda r: (not r.error, r.change != Change.REGRESSED, -len(r.differences)))
    return {
        "run": run,
        "rows": [replayed_row(row) for row in notable],
        "cases": sum(not row.sent for row in rows),
        "tickets": sum(bool(row.sent) for row in rows),
        "changed": sum(bool(row.differences) for row in rows),
        "regressed": sum(row.change == Change.REGRESSED for row in rows),
        "errors": sum(bool(row.error) for row in rows),
    }


@require_POST
def accept(request: SignedIn, run_id: UUID) -> HttpResponse:
    gate.accept_run(actor=request.user, run_id=run_id)
    messages.success(request, _("Later runs are compared with this one."))
    return redirect("eval_run", run_id)


@require_form
def waive(request: SignedIn, run_id: UUID, case_id: str) -> HttpResponse:
    run = access.access_run(request.user, run_id)
    require_anywhere(request.user, Perm.SUPERVISE)
    result = access.access_result(request.user, run, case_id)
    expires = timezone.localdate() + timedelta(days=WAIVER_DAYS)
    given = request.POST if request.method == "POST" else None
    form = WaiverForm(given, initial={"owner": str(request.user), "expires": expires})
    if form.is_valid():
        try:
            gate.waive_regression(
                actor=request.user, run_id=run_id, case_id=case_id, **form.cleaned_data
            )
            return redirect("eval_run", run_id)
        except (Invalid, Conflict) as refusal:
            form.add_error(None, refusal.detail)
    context = {"run": run, "result": result, "form": form}
    return render(request, "evals/waive.html", context, status=400 if form.errors else 200)
