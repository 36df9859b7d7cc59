"""The REST views that take a sheet of orders or coupons."""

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
from shop.coupon_sheets import import_coupons
from shop.order_cells import Spelling
from shop.order_columns import choices_in
from shop.order_sheets import MAX_SHEET_BYTES, import_orders


class SheetSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="CSV, TSV or XLSX.")
    currency = serializers.CharField(default="", help_text="For rows that name none.")
    decimal = serializers.ChoiceField(spellings.DECIMAL_MARKS, default="")
    dates = serializers.ChoiceField(spellings.DATE_ORDERS, default="")


class OrderSheetSerializer(SheetSerializer):
    store = serializers.CharField(default="", help_text="A slug or a name. A new one is made.")
    column = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="HEADER=FIELD. HEADER= ignores it."
    )
    remember = serializers.BooleanField(default=False, help_text="Keep these for such files.")
    preview = serializers.BooleanField(default=False, help_text="Load nothing.")


class SheetSavedSerializer(serializers.Serializer[Any]):
    saved = serializers.IntegerField()


class ColumnReadingSerializer(serializers.Serializer[Any]):
    header = serializers.CharField()
    field = serializers.CharField(help_text="Blank if it is not read.")
    example = serializers.CharField()
    holds_money = serializers.BooleanField(help_text="And is not read.")


class OrderSheetReportSerializer(SheetSavedSerializer):
    notices = serializers.ListField(child=serializers.CharField(), required=False)
    columns = ColumnReadingSerializer(many=True, required=False)
    orders = serializers.IntegerField(required=False)
    first_orders = serializers.ListField(child=serializers.DictField(), required=False)
    problem = serializers.DictField(required=False, help_text="What would stop the load.")


@extend_schema(request=OrderSheetSerializer, responses=OrderSheetReportSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload_orders(request: Request) -> Response:
    """Load every order of a sheet, or none. A known order is updated."""
    given = _given(request, OrderSheetSerializer)
    report = import_orders(columns=choices_in(given.pop("column")), **given)
    answer: dict[str, Any] = {"saved": report.saved}
    if report.notices:
        answer["notices"] = report.notices
    if given["preview"]:
        answer |= {"columns": report.columns, "orders": report.orders}
        answer["first_orders"] = [order.summary() for order in report.first_orders]
    if report.problem:
        answer["problem"] = {"code": report.problem.code, "detail": report.problem.detail}
    return Response(OrderSheetReportSerializer(answer).data)


@extend_schema(request=SheetSerializer, responses=SheetSavedSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload_coupons(request: Request) -> Response:
    """Load every coupon of a sheet, or none. A known code is replaced."""
    return Response({"saved": import_coupons(**_given(request, SheetSerializer))})


def _given(request: Request, serializer: type[SheetSerializer]) -> dict[str, Any]:
    actor = actor_of(request)
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    if len(reading.uploaded_files(request)) > 1:
        raise Invalid("ONE_FILE", _("Send one file at a time."), field="file")
    options = valid(serializer, request.data)
    file = options.pop("file")
    spelling = Spelling(*(options.pop(name) for name in ("currency", "decimal", "dates")))
    data = reading.read_limited(file, MAX_SHEET_BYTES)
    return {"actor": actor, "data": data, "filename": file.name, "spelling": spelling, **options}
