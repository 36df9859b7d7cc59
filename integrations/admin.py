from collections.abc import Callable
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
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
        values |= dict.fromkeys(set(values.pop("remove_secrets", [])) - set(values), "")
        obj.pk = type(self).save(actor=actor_of(request), pk=obj.pk, values=values).pk


class MailboxForm(forms.ModelForm):
    new_password = _secret(_("Password"))
    new_smtp_password = _secret(_("SMTP password"))
    new_oauth_client_secret = _secret(_("Client secret"))
    new_oauth_refresh_token = _secret(_("Refresh token"))
    remove_secrets = forms.MultipleChoiceField(
        label=_("Remove stored secrets"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = [name for name in Mailbox.secrets if getattr(self.instance, name)]
        removable: Any = self.fields["remove_secrets"]
        removable.choices = [(name, self.fields[f"new_{name}"].label) for name in stored]
        if not stored:
            removable.widget = forms.MultipleHiddenInput()


@admin.register(Mailbox)
class MailboxAdmin(_SetupAdmin):
    save = configuration.save_mailbox
    form = MailboxForm
    list_display = ["address", "team", "enabled", "polled_at"]
    list_select_related = ["team"]
    fieldsets = [
        (None, {"fields": ["address", "name", "team", "enabled", "username", "new_password"]}),
        (
            _("Receiving"),
            {"fields": ["imap_host", ("imap_port", "imap_security"), "imap_folder", "authserv_id"]},
        ),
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
        (None, {"fields": ["remove_secrets"]}),
    ]

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return _to_the_test(request, super().response_change(request, obj))

    def response_add(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _to_the_test(request, super().response_add(request, *args, **kwargs))


def _to_the_test(request: HttpRequest, usual: HttpResponse) -> HttpResponse:
    """The Mail page shows how the test of a saved mailbox went."""
    return usual if "_addanother" in request.POST else redirect("mail")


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
