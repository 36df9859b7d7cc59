"""Connected stores, for an admin."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.service_admin import actor_of
from core.rest import Input, valid
from integrations import stores
from integrations.api import SetupDetail, SetupSerializer, SetupView, setup_fields
from integrations.models import StoreLink


class StoreLinkSerializer(SetupSerializer):
    team = None  # type: ignore[assignment]
    store = serializers.CharField(
        source="store.slug", required=False, help_text="The store whose orders these are."
    )
    name = serializers.CharField(source="store.name", required=False)

    class Meta:
        model = StoreLink
        fields = [
            *setup_fields(
                StoreLink, "store", "name", "tested_at", "test_problem", "missing_scopes"
            ),
            *("problem", "synced_at", "unreadable"),
        ]

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        store = values.pop("store", {})
        names = {"store": store.get("slug"), "name": store.get("name")}
        return values | {name: value for name, value in names.items() if value}


class _Stores(SetupView):
    queryset = StoreLink.objects.select_related("store")
    serializer_class = StoreLinkSerializer
    save = stores.save_store_link


class StoreList(_Stores, generics.ListCreateAPIView[Any]):
    """The stores whose orders are read live, with their health."""


class StoreDetail(_Stores, SetupDetail):
    """Saving tests the connection again. A changed URL needs the secret again."""


class StoreTest(_Stores):
    @extend_schema(request=None, responses={202: StoreLinkSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Ask for a test of the connection. It is over when `tested_at` is set."""
        valid(Input, request.data)
        link = stores.request_test(actor=actor_of(request), pk=pk)
        return Response(StoreLinkSerializer(link).data, status=202)
