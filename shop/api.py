"""Orders and coupons over REST."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import IntegerField

from accounts.access import Perm, require_anywhere
from accounts.service_admin import actor_of
from core.rest import KnownFieldsOnly
from shop import coupons, orders, search, serializers

MAX_ROWS = 5000


SAVED = inline_serializer("Saved", {"saved": IntegerField()})


class ShopRecords(KnownFieldsOnly, generics.ListAPIView[Any]):
    def records(self, service: Callable[..., QuerySet[Any]]) -> QuerySet[Any]:
        rows = service(actor_of(self.request))
        email = self.request.query_params.get("customer_email")
        return rows.filter(customer__contacts__value=email.lower()) if email else rows

    def save(self, service: Callable[..., int]) -> Response:
        actor = actor_of(self.request)
        require_anywhere(actor, Perm.MANAGE_ORDERS)
        data = self.request.data
        rows = data if isinstance(data, list) else [data]
        checked = self.get_serializer(data=rows, many=True, max_length=MAX_ROWS)
        checked.is_valid(raise_exception=True)
        return Response({"saved": service(actor=actor, rows=checked.validated_data)})


SEARCH = OpenApiParameter("q", description="A number, tracking number, phone, buyer id or address.")


@extend_schema(methods=["GET"], parameters=[OpenApiParameter("customer_email"), SEARCH])
class Orders(ShopRecords):
    serializer_class = serializers.OrderSerializer

    def get_queryset(self) -> QuerySet[Any]:
        if query := self.request.query_params.get("q"):
            return self.records(partial(search.find_orders, query=query))
        return self.records(orders.all_orders)

    @extend_schema(request=serializers.OrderSerializer(many=True), responses=SAVED)
    def post(self, request: Request) -> Response:
        """Add or update one order or a list of them, by number. What is left out is kept."""
        return self.save(orders.save_orders)


@extend_schema(methods=["GET"], parameters=[OpenApiParameter("customer_email")])
class Coupons(ShopRecords):
    serializer_class = serializers.CouponSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return self.records(coupons.all_coupons)

    @extend_schema(request=serializers.CouponSerializer(many=True), responses=SAVED)
    def post(self, request: Request) -> Response:
        """Add or update one coupon or a list of them, by code. What is left out is kept."""
        return self.save(coupons.save_coupons)
