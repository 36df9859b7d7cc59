"""Imports of history, for an admin."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import require_admin
from accounts.service_admin import actor_of
from core.rest import BoundedJSONParser, Input, valid
from intake.history import jobs
from intake.history.models import Import


class ImportSerializer(serializers.ModelSerializer[Import]):
    mailbox = serializers.CharField(source="mailbox.address")
    status = serializers.CharField(help_text=", ".join(Import.Status.values))
    source = serializers.CharField()  # type: ignore[assignment]

    class Meta:
        model = Import
        fields = [
            *("id", "status", "source", "name", "mailbox", "dry_run", "done", "total"),
            *("counts", "problems", "error_code", "created_at"),
        ]


class NewImport(Input):
    source = serializers.CharField(help_text=", ".join(Import.From.values))  # type: ignore[assignment]
    mailbox = serializers.CharField(help_text="Our own address.")
    team = serializers.CharField(required=False, help_text="For a mailbox that is new.")
    file = serializers.FileField(required=False)
    url = serializers.CharField(required=False)
    secret = serializers.CharField(required=False)
    ours = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)
    dry_run = serializers.BooleanField(required=False)


class ImportList(generics.ListAPIView[Import]):
    serializer_class = ImportSerializer
    parser_classes = [BoundedJSONParser, MultiPartParser]
    queryset = Import.objects.none()

    def get_queryset(self) -> Any:
        return jobs.imports(actor_of(self.request))

    @extend_schema(request=NewImport, responses={202: ImportSerializer})
    def post(self, request: Request) -> Response:
        """Queue an import. Send a file as multipart/form-data."""
        require_admin(actor := actor_of(request))
        job = jobs.start_import(actor=actor, **valid(NewImport, request.data))
        return Response(ImportSerializer(job).data, status=202)


class ImportDetail(APIView):
    @extend_schema(responses=ImportSerializer)
    def get(self, request: Request, import_id: UUID) -> Response:
        return Response(ImportSerializer(jobs.access_import(actor_of(request), import_id)).data)


class ImportConfirm(APIView):
    @extend_schema(request=None, responses={202: ImportSerializer})
    def post(self, request: Request, import_id: UUID) -> Response:
        """Do what a dry run said."""
        valid(Input, request.data)
        job = jobs.confirm_import(actor=actor_of(request), import_id=import_id)
        return Response(ImportSerializer(job).data, status=202)


class ImportCancel(APIView):
    @extend_schema(request=None, responses=ImportSerializer)
    def post(self, request: Request, import_id: UUID) -> Response:
        """What it has stored stays."""
        valid(Input, request.data)
        job = jobs.cancel_import(actor=actor_of(request), import_id=import_id)
        return Response(ImportSerializer(job).data)
