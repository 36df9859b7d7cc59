from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Perm, require_anywhere
from accounts.service_admin import actor_of
from core.errors import Invalid
from core.files.reading import uploaded_files
from core.inputs import clean_choice
from core.rest import Input, valid, valid_query
from knowledge import documents, editing, gaps, grants, settling
from knowledge import serializers as shapes
from knowledge.access import access_document, access_version, may_edit
from knowledge.changes import changed_terms, diff_versions
from knowledge.importing import File, ImportOutcome, import_uploads
from knowledge.models import Document, Status, Version
from knowledge.readers.notes import explained
from knowledge.readers.terms import read_terms
from knowledge.timeline import Timeline


class Documents(ListAPIView[Version]):
    serializer_class = shapes.ListedDocumentSerializer

    def get_queryset(self) -> QuerySet[Version]:
        query = self.request.query_params
        versions = editing.current_versions(actor_of(self.request), query.get("q", ""))
        if status := query.get("status"):
            return versions.filter(status=clean_choice(status, Status.values, field="status"))
        return versions

    @extend_schema(
        operation_id="documents_list",
        parameters=[OpenApiParameter("q"), OpenApiParameter("status", enum=Status.values)],
    )
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """The documents that you may read. `q` searches titles and slugs."""
        return self.list(request)

    @extend_schema(request=shapes.NewDocumentSerializer, responses={201: shapes.DocumentSerializer})
    def post(self, request: Request) -> Response:
        """Add a document, or a version to a known slug. Unchanged content answers 200."""
        actor = actor_of(request)
        require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
        body = valid(shapes.NewDocumentSerializer, request.data)
        if "teams" in body:
            body["teams"] = editing.teams_named(body["teams"])
        version, created = editing.save_document(actor=actor, **body)
        return _document(version.document, 201 if created else 200, version if created else None)


@extend_schema(responses=shapes.DocumentSerializer)
@api_view(["GET"])
def document(request: Request, slug: str) -> Response:
    return _document(access_document(actor_of(request), slug))


@extend_schema(responses=shapes.VersionTextSerializer)
@api_view(["GET"])
def version(request: Request, slug: str, number: int) -> Response:
    found = access_version(actor_of(request), slug, number)
    # They quote what the file hides.
    warnings = explained(found.notes) if may_edit(actor_of(request), found.document) else []
    return Response({**shapes.VersionTextSerializer(found).data, "warnings": warnings})


@extend_schema(parameters=[shapes.DiffQuerySerializer], responses=shapes.DiffSerializer)
@api_view(["GET"])
def diff(request: Request, slug: str) -> Response:
    actor = actor_of(request)
    access_document(actor, slug)
    query = valid_query(shapes.DiffQuerySerializer, request.query_params)
    old, new = (access_version(actor, slug, query[side]) for side in ("old", "new"))
    lines = diff_versions(old, new)
    return Response({"terms": changed_terms(old, new), "lines": lines})


@extend_schema(request=shapes.DisableSerializer, responses=shapes.DocumentSerializer)
@api_view(["POST"])
def disable(request: Request, slug: str) -> Response:
    """Stop using the document. Waiting drafts and pending sends that cite it are retired."""
    arguments = _edit(request, slug, shapes.DisableSerializer)
    return _document(documents.disable_document(**arguments))


@extend_schema(request=shapes.VersionNumberSerializer, responses={201: shapes.DocumentSerializer})
@api_view(["POST"])
def rollback(request: Request, slug: str) -> Response:
    """Publish an earlier version again, as a new one."""
    restored, created = documents.roll_back(**_edit(request, slug, shapes.VersionNumberSerializer))
    return _document(restored.document, 201 if created else 200, restored if created else None)


@extend_schema(request=shapes.VersionNumberSerializer, responses=shapes.DocumentSerializer)
@api_view(["POST"])
def release(request: Request, slug: str) -> Response:
    """Let a candidate version go live."""
    released = documents.release_version(**_edit(request, slug, shapes.VersionNumberSerializer))
    return _document(released.document, saved=released)


@extend_schema(request=shapes.SettleSerializer, responses=shapes.DocumentSerializer)
@api_view(["POST"])
def settle(request: Request, slug: str) -> Response:
    """Decide on a document that nearly repeats another, or whose file has gone."""
    return _document(settling.settle_document(**_edit(request, slug, shapes.SettleSerializer)))


@extend_schema(request=shapes.ReadersSerializer, responses=shapes.DocumentSerializer)
@api_view(["POST"])
def readers(request: Request, slug: str) -> Response:
    """Restrict the document to these teams and people. With neither, it is for every team."""
    arguments = _edit(request, slug, shapes.ReadersSerializer)
    arguments["teams"] = editing.teams_named(arguments["teams"])
    arguments["users"] = editing.people_named(arguments["users"])
    return _document(grants.set_readers(**arguments))


@extend_schema(request=shapes.UploadSerializer, responses={202: shapes.UploadResultsSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request) -> Response:
    """Import files, each of which fails alone. The answer is 400 only if all of them failed."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
    uploads = [File(file.name, file.open) for file in uploaded_files(request)]
    # Read as front matter is: a serializer takes a form's absent `internal` for False.
    written = {name: v[0] if len(v) == 1 else v for name, v in request.POST.lists()}
    results = import_uploads(actor=actor, uploads=uploads, terms=read_terms(written))
    body = shapes.UploadResultsSerializer({"results": results}).data
    if all(result.outcome == ImportOutcome.FAILED for result in results):
        raise Invalid(results[0].code, results[0].detail, field="file", **body)
    return Response(body, 202)


@extend_schema(request=shapes.QuestionSerializer, responses=OpenApiTypes.OBJECT)
@api_view(["POST"])
def search(request: Request) -> Response:
    """What a run would retrieve for a question, with each passage's scores. Changes nothing."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.VIEW_KNOWLEDGE)
    found = editing.try_question(actor=actor, **valid(shapes.QuestionSerializer, request.data))
    return Response(found.snapshot())


@extend_schema(responses=shapes.GapsSerializer)
@api_view(["GET"])
def gap_list(request: Request) -> Response:
    """Questions that no policy answered, grouped by meaning, most frequent first."""
    groups = [
        {**vars(group), "questions": [gap.question for gap in group.examples]}
        for group in gaps.gap_groups(actor_of(request))
    ]
    return Response(shapes.GapsSerializer({"results": groups}).data)


@extend_schema(request=None, responses={204: None})
@api_view(["POST"])
def dismiss_gap(request: Request, topic: UUID) -> Response:
    valid(Input, request.data)
    gaps.dismiss_gaps(actor=actor_of(request), topic=topic)
    return Response(status=204)


def _edit(request: Request, slug: str, shape: Any) -> dict[str, Any]:
    """A service's arguments. Access is checked first, so that a 400 reveals nothing."""
    actor = actor_of(request)
    access_document(actor, slug, edit=True)
    return {"actor": actor, "slug": slug, **valid(shape, request.data)}


def _document(found: Document, status: int = 200, saved: Version | None = None) -> Response:
    versions = editing.history(found)
    teams, users = grants.readers_of(found)
    line = Timeline(versions)
    body = {
        "slug": found.slug,
        "title": editing.current_of(versions).title,
        "restricted": found.restricted,
        "teams": [team.slug for team in teams],
        "users": [user.email for user in users],
        "versions": versions[::-1],
        "timeline": [{"start": at, "number": v and v.number} for at, v in line.periods()],
        "summary": line.summary(saved),
        "unsettled": editing.needs_settling(found, versions),
    }
    return Response(shapes.DocumentSerializer(body).data, status)
