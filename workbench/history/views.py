from datetime import timedelta
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from core.errors import Conflict, Invalid
from intake.history import jobs, summary
from intake.history.models import Import
from intake.history.records import ON_PURPOSE, Why
from workbench.history.forms import FORMS
from workbench.pages import SignedIn, require_form, show_refusal

SHOWN = 20
# An import that has waited longer than this behind no other has no delivery role to run it.
MAX_QUEUE_WAIT = timedelta(minutes=1)


@require_form
def start(request: SignedIn, source: str) -> HttpResponse:
    earlier = jobs.imports(request.user)[:SHOWN]
    form = FORMS[source](*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        try:
            job = jobs.start_import(
                actor=request.user,
                source=source,
                dry_run="dry_run" in request.POST,
                **form.cleaned_data,
            )
        except (Conflict, Invalid) as refusal:
            show_refusal(form, refusal)
        else:
            return redirect("import", job.pk)
    context = {"form": form, "source": source, "imports": earlier}
    return render(request, "history/start.html", context, status=400 if form.errors else 200)


@require_safe
def progress(request: SignedIn, import_id: UUID) -> HttpResponse:
    job = jobs.access_import(request.user, import_id)
    failed = sum(job.counts.get(why.value, 0) for why in Why if why not in ON_PURPOSE)
    context = {
        "job": job,
        "added": summary.added(job.counts) if job.counts or not job.is_live else [],
        "left_out": summary.left_out(job.counts),
        "problems": [(place, Why(why).label) for place, why in job.problems],
        "more_problems": failed - len(job.problems),
        "error": jobs.error_of(job),
        "stalled": _is_stalled(job),
    }
    return render(request, "history/progress.html", context)


def _is_stalled(job: Import) -> bool:
    if job.status != Import.Status.QUEUED or job.due_at > timezone.now() - MAX_QUEUE_WAIT:
        return False
    return not Import.objects.filter(status=Import.Status.RUNNING).exists()


@require_POST
def confirm(request: SignedIn, import_id: UUID) -> HttpResponse:
    return redirect("import", jobs.confirm_import(actor=request.user, import_id=import_id).pk)


@require_POST
def cancel(request: SignedIn, import_id: UUID) -> HttpResponse:
    return redirect("import", jobs.cancel_import(actor=request.user, import_id=import_id).pk)
