from collections.abc import Callable
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminPasswordWidget

from accounts.service_admin import ServiceAdmin, actor_of
from integrations import configuration
from integrations.models import Connector, Mailbox, Subscription
from tickets.choices import ActionKind


def _secret(label: Any) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=False,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_("Never shown again. Leave empty to keep it."),
    )


class _SetupAdmin(ServiceAdmin):
    """Each sealed field X is entered through a form field new_X."""

    save: ClassVar[Callable[..., Any]]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        values = {
            name.removeprefix("new_"): value
            for name, value in form.cleaned_data.items()
            if value or not name.startswith("new_")
        }
        obj.pk = type(self).save(actor=actor_of(request), pk=obj.pk, values=values).pk


class MailboxForm(forms.ModelForm):
    new_password = _secret(_("Password"))
    new_smtp_password = _secret(_("SMTP password"))
    new_oauth_client_secret = _secret(_("Client secret"))
    new_oauth_refresh_token = _secret(_("Refresh token"))


@admin.register(Mailbox)
class MailboxAdmin(_SetupAdmin):
    save = configuration.save_mailbox
    form = MailboxForm
    list_display = ["address", "team", "enabled", "polled_at"]
    list_select_related = ["team"]
    fieldsets = [
        (None, {"fields": ["address", "name", "team", "enabled", "username", "new_password"]}),
        (_("Receiving"), {"fields": ["imap_host", ("imap_port", "imap_security"), "imap_folder"]}),
        (
            _("Sending"),
            {
                "fields": [
                    "smtp_host",
                    ("smtp_port", "smtp_security"),
                    ("smtp_username", "new_smtp_password"),
                ]
            },
        ),
        (
            _("OAuth, in place of a password"),
            {
                "fields": [
                    ("oauth_token_url", "oauth_scope"),
                    ("oauth_client_id", "new_oauth_client_secret"),
                    "new_oauth_refresh_token",
                ]
            },
        ),
    ]


class ConnectorForm(forms.ModelForm):
    actions = forms.MultipleChoiceField(
        label=_("Actions"),
        required=False,
        choices=[(kind, ActionKind(kind).label) for kind in configuration.CONNECTOR_ACTIONS],
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )
    new_secret = _secret(_("Stripe key or signing secret"))


@admin.register(Connector)
class ConnectorAdmin(_SetupAdmin):
    save = configuration.save_connector
    form = ConnectorForm
    fields = ["kind", "team", "actions", "url", "new_secret", "enabled"]
    list_display = ["url", "kind", "team", "enabled"]
    list_select_related = ["team"]


class SubscriptionForm(forms.ModelForm):
    new_secret = _secret(_("Signing secret"))


@admin.register(Subscription)
class SubscriptionAdmin(_SetupAdmin):
    save = configuration.save_subscription
    form = SubscriptionForm
    fields = ["url", "team", "events", "new_secret", "enabled"]
    list_display = ["url", "team", "enabled", "failures"]
    list_select_related = ["team"]
