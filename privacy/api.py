from tempfile import TemporaryFile
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import require_admin
from accounts.service_admin import actor_of
from core.rest import valid
from privacy.erasure import erase_customer
from privacy.export import export_customer


class CustomerSerializer(serializers.Serializer[Any]):
    """The address travels in the body, to stay out of proxies' logs."""

    email = serializers.CharField(required=False)
    order = serializers.CharField(required=False, help_text="For a customer with no address")


def _asked(request: Request) -> dict[str, Any]:
    require_admin(actor_of(request))
    return {"actor": actor_of(request), **valid(CustomerSerializer, request.data)}


@extend_schema(
    request=CustomerSerializer, responses={(200, "application/zip"): OpenApiTypes.BINARY}
)
@api_view(["POST"])
def export(request: Request) -> FileResponse:
    """All that is held about one customer."""
    archive = TemporaryFile()  # noqa: SIM115 (the response closes it)
    export_customer(**_asked(request), into=archive)
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename="customer.zip")


@extend_schema(request=CustomerSerializer, responses=OpenApiTypes.OBJECT)
@api_view(["POST"])
def erase(request: Request) -> Response:
    """Remove one customer's text for good. Answers with how much was erased."""
    return Response(vars(erase_customer(**_asked(request))))
