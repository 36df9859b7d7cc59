from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from integrations.models import StoreLink
from integrations.stores import SHOPIFY_ACTIONS
from shop.models import Store
from tickets.choices import ActionKind

_SECRET = forms.PasswordInput({"autocomplete": "new-password"})


class StoreForm(forms.Form):
    name = forms.CharField(label=_("Store name"), help_text=_("What agents see on a ticket."))
    store = forms.ChoiceField(
        label=_("Orders loaded from this store’s exports"),
        required=False,
        help_text=_("They stay the same orders, and are kept up to date from now on."),
    )
    enabled = forms.TypedChoiceField(
        label=_("Connection"),
        choices=[(True, _("Turned on")), (False, _("Turned off"))],
        coerce=lambda value: value == "True",
    )

    def __init__(self, data: Any, link: StoreLink | None) -> None:
        initial = vars(link) | {"name": link.store.name} if link else {"actions": SHOPIFY_ACTIONS}
        super().__init__(data, initial=initial | {"secret": ""})
        unconnected = list(Store.objects.filter(link=None).values_list("slug", "name"))
        store: Any = self.fields["store"]
        store.choices = [*unconnected, ("", _("None: it is a new store"))]
        if Store.DEFAULT in dict(unconnected):
            self.initial["store"] = Store.DEFAULT
        if link or not unconnected:
            del self.fields["store"]
        if link:
            self.fields["secret"].required = False
            self.fields["secret"].help_text = _("Never shown again. Leave empty to keep it.")
        else:
            del self.fields["enabled"]

    def values(self) -> dict[str, Any]:
        return {name: v for name, v in self.cleaned_data.items() if v or name != "secret"}


class ShopifyForm(StoreForm):
    field_order = ["name", "url", "client_id", "secret", "actions"]

    url = forms.CharField(
        label=_("Shopify address"),
        widget=forms.TextInput({"placeholder": "your-store.myshopify.com"}),
    )
    client_id = forms.CharField(
        label=_("Client ID"),
        required=False,
        help_text=_("Leave empty for an older custom app, which has an access token."),
    )
    secret = forms.CharField(label=_("Client secret or access token"), widget=_SECRET)
    actions = forms.MultipleChoiceField(
        label=_("What Signoff does in Shopify, once approved"),
        required=False,
        choices=[(kind, ActionKind(kind).label) for kind in SHOPIFY_ACTIONS],
        widget=forms.CheckboxSelectMultiple,
    )


class OwnSystemForm(StoreForm):
    field_order = ["name", "url", "secret"]

    url = forms.CharField(label=_("URL"), widget=forms.TextInput({"placeholder": "https://"}))
    secret = forms.CharField(
        label=_("Signing secret"),
        widget=_SECRET,
        help_text=_("Use 24 to 64 random bytes in base64, as from: openssl rand -base64 32"),
    )
