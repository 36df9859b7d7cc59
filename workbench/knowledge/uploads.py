from collections import Counter
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Perm, require_anywhere
from accounts.models import User
from core.errors import Invalid, NotFound
from core.files import reading
from core.inputs import clean_line
from knowledge.access import visible_documents
from knowledge.importing import File, Imported, ImportOutcome, import_uploads
from knowledge.models import Chunk, Embedding, Status, Version
from knowledge.readers.formats import NEEDS_CONVERTING, READERS, is_document
from workbench.knowledge.forms import UploadForm
from workbench.pages import SignedIn, require_form

MAX_ROWS_SHOWN = 200


@require_form
def upload(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.EDIT_KNOWLEDGE)
    if request.method == "POST":
        return render(request, "knowledge/_imported.html", _summary(request, _import(request)))
    context = {
        "form": UploadForm(),
        "accept": ",".join(READERS),
        "suffixes": [*READERS, *NEEDS_CONVERTING],
        "file_limit": reading.MAX_FILE_BYTES // reading.MEGABYTE,
        "upload_bytes": reading.MAX_UPLOAD_BYTES,
        "upload_limit": reading.MAX_UPLOAD_BYTES // reading.MEGABYTE,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "knowledge/upload.html", context)


@require_safe
def progress(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.EDIT_KNOWLEDGE)
    try:
        first, last = (int(request.GET.get(name, "")[:18]) for name in ("first", "last"))
    except ValueError:
        raise NotFound from None
    return render(request, "knowledge/_indexing.html", _indexing(request.user, first, last))


def _import(request: SignedIn) -> list[Imported]:
    parts = reading.uploaded_files(request)
    form = UploadForm(request.POST)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Invalid("INVALID", f"{form[name].label}: {errors[0]}", field=name)
    # An empty field leaves the matter to each file, and to its version before.
    terms = {name: value for name, value in form.cleaned_data.items() if value}
    if "teams" in terms:
        terms["teams"] = [team.slug for team in terms["teams"]]
    uploads = [File(part.name, part.open) for part in parts]
    # Django drops the folder from a file's name, so the page sends those paths beside the files.
    paths = request.POST.getlist("path")
    if len(paths) == len(parts):
        named = zip(paths, parts, strict=True)
        folder = clean_line(
            request.POST.get("folder", ""), field="folder", limit=300, required=False
        )
        # A server's own folders start with a slash, and an upload must not pass for one.
        uploads = [
            File(path, part.open, folder.lstrip("/")) for path, part in named if is_document(path)
        ]
    if not uploads:
        raise Invalid("FILE_REQUIRED", _("There is no document in that folder."), field="file")
    return import_uploads(actor=request.user, uploads=uploads, terms=terms)


def _summary(request: SignedIn, results: list[Imported]) -> dict[str, Any]:
    counts = Counter(result.outcome for result in results)
    new = [result.version_id for result in results if result.is_new and result.version_id]
    troubled_first = sorted(results, key=lambda result: (not result.code, not result.detail))
    return {
        "results": troubled_first[:MAX_ROWS_SHOWN],
        "unlisted": max(len(results) - MAX_ROWS_SHOWN, 0),
        "counts": [(outcome, counts[outcome]) for outcome in ImportOutcome if counts[outcome]],
        **(_indexing(request.user, min(new), max(new)) if new else {}),
    }


def _indexing(user: User, first: int, last: int) -> dict[str, Any]:
    versions = Version.objects.filter(
        pk__range=(first, last), created_by=user, document__in=visible_documents(user)
    )
    waiting = Q(status=Status.PROCESSING)
    troubled = versions.filter(waiting | Q(status=Status.FAILED)).exclude(error="")
    return {
        "first": first,
        "last": last,
        "indexing": versions.aggregate(
            total=Count("pk"), done=Count("pk", ~waiting), waiting=Count("pk", waiting)
        ),
        "passages": Chunk.objects.filter(version__in=versions).count(),
        "embedded": Embedding.objects.filter(version__in=versions, space__active=True).count(),
        "troubled": troubled.select_related("document").defer("text")[:5],
    }
