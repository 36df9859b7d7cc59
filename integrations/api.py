"""Mailboxes, connectors and subscriptions, for an admin."""

from collections.abc import Callable
from typing import Any, ClassVar

from rest_framework import generics, serializers
from rest_framework.request import Request

from accounts.access import require_admin
from accounts.models import Team
from accounts.service_admin import actor_of
from core.rest import KnownFieldsOnly
from integrations import configuration
from integrations.models import Connector, Mailbox, Subscription


class SetupSerializer(serializers.ModelSerializer[Any]):
    """Secrets can be written. What is read back is only which of them are set."""

    team = serializers.SlugRelatedField(
        "slug", queryset=Team.objects.all(), required=False, allow_null=True
    )
    secrets_set = serializers.SerializerMethodField()

    def get_fields(self) -> dict[str, Any]:
        options: dict[str, Any] = {"write_only": True, "required": False, "allow_blank": True}
        model: Any = self.Meta.model
        secrets = {name: serializers.CharField(**options) for name in model.secrets}
        return super().get_fields() | secrets

    def get_secrets_set(self, row: Any) -> list[str]:
        return [name for name in row.secrets if getattr(row, name)]


def setup_fields(model: Any, *health: str) -> list[str]:
    return ["id", *configuration.editable_fields(model), "secrets_set", *health]


class MailboxSerializer(SetupSerializer):
    team = serializers.SlugRelatedField("slug", queryset=Team.objects.all())

    class Meta:
        model = Mailbox
        fields = setup_fields(Mailbox, "polled_at", "tested_at", "imap_problem", "smtp_problem")


class ConnectorSerializer(SetupSerializer):
    class Meta:
        model = Connector
        fields = setup_fields(Connector, "problem")
        extra_kwargs = {"actions": {"required": False}}


class SubscriptionSerializer(SetupSerializer):
    class Meta:
        model = Subscription
        fields = setup_fields(Subscription, "failures", "problem")


class SetupView(KnownFieldsOnly, generics.GenericAPIView[Any]):
    save: ClassVar[Callable[..., Any]]

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_admin(actor_of(request))

    def perform_create(self, serializer: Any) -> None:
        pk = serializer.instance.pk if serializer.instance else None
        actor, values = actor_of(self.request), serializer.validated_data
        serializer.instance = type(self).save(actor=actor, pk=pk, values=values)

    perform_update = perform_create


class _Mailboxes(SetupView):
    queryset = Mailbox.objects.select_related("team")
    serializer_class = MailboxSerializer
    save = configuration.save_mailbox


class _Connectors(SetupView):
    queryset = Connector.objects.select_related("team")
    serializer_class = ConnectorSerializer
    save = configuration.save_connector


class _Subscriptions(SetupView):
    queryset = Subscription.objects.select_related("team")
    serializer_class = SubscriptionSerializer
    save = configuration.save_subscription


class SetupDetail(generics.RetrieveUpdateAPIView[Any]):
    http_method_names = ["get", "patch", "head", "options"]


class MailboxList(_Mailboxes, generics.ListCreateAPIView[Any]):
    """The addresses that customers write to, with their servers and health."""


class MailboxDetail(_Mailboxes, SetupDetail):
    """A secret that is left out is kept. An empty one is removed."""


class ConnectorList(_Connectors, generics.ListCreateAPIView[Any]):
    """Where approved refunds and other actions are sent."""


class ConnectorDetail(_Connectors, SetupDetail):
    """A changed URL needs the secret again."""


class SubscriptionList(_Subscriptions, generics.ListCreateAPIView[Any]):
    """Who is told of ticket and action events, by signed webhook."""


class SubscriptionDetail(_Subscriptions, SetupDetail):
    """Saving a failing subscription makes it try again at once."""
