"""The REST views that take a sheet of orders or coupons."""

from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Perm, require_anywhere
from accounts.service_admin import actor_of
from core.errors import Invalid
from core.files import reading, spellings
from core.rest import valid
from shop.order_cells import Spelling
from shop.order_sheets import import_coupons, import_orders


class SheetSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="CSV, TSV or XLSX.")
    currency = serializers.CharField(default="", help_text="For rows that name none.")
    decimal = serializers.ChoiceField(spellings.DECIMAL_MARKS, default="")
    dates = serializers.ChoiceField(spellings.DATE_ORDERS, default="")


class SheetSavedSerializer(serializers.Serializer[Any]):
    saved = serializers.IntegerField()


@extend_schema(request=SheetSerializer, responses=SheetSavedSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload_orders(request: Request) -> Response:
    """Load every order of a sheet, or none. A known number is replaced."""
    return _load(request, import_orders)


@extend_schema(request=SheetSerializer, responses=SheetSavedSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload_coupons(request: Request) -> Response:
    """Load every coupon of a sheet, or none. A known code is replaced."""
    return _load(request, import_coupons)


def _load(request: Request, load: Callable[..., int]) -> Response:
    actor = actor_of(request)
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    if len(reading.uploaded_files(request)) > 1:
        raise Invalid("ONE_FILE", _("Send one file at a time."), field="file")
    options = valid(SheetSerializer, request.data)
    file = options.pop("file")
    data = reading.read_limited(file)
    saved = load(actor=actor, data=data, filename=file.name, spelling=Spelling(**options))
    return Response({"saved": saved})
