from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Team
from core.files.reading import MAX_UPLOAD_BYTES, MEGABYTE
from integrations.models import Mailbox
from tickets.tags import split_list

_SECRET = forms.PasswordInput({"autocomplete": "new-password"})


class ImportForm(forms.Form):
    field_order = ["file", "url", "secret"]

    mailbox = forms.EmailField(
        label=_("Your support address"),
        help_text=_("The tickets go to this mailbox’s team. It need not be connected yet."),
    )
    team = forms.ChoiceField(label=_("Team, if the address is new here"), required=False)

    def __init__(self, *data: Any) -> None:
        first = Mailbox.objects.order_by("pk").values_list("address", flat=True).first()
        super().__init__(*data)
        self.initial["mailbox"] = first
        team: Any = self.fields["team"]
        team.choices = [(each.slug, str(each)) for each in Team.objects.order_by("pk")]
        if len(team.choices) < 2:
            del self.fields["team"]


class FileForm(ImportForm):
    file = forms.FileField(label=_("File"))
    ours = forms.CharField(
        label=_("Other addresses that you answered from"),
        required=False,
        help_text=_("For mail, if they are at another domain. Write a whole domain as @shop.com."),
    )

    def __init__(self, *data: Any) -> None:
        super().__init__(*data)
        self.fields["file"].help_text = _(
            "An mbox, Google Takeout’s archive, a zipped Maildir or Zendesk’s JSON export, up to "
            "%d MB. For a larger one, run “signoff import_tickets”."
        ) % (MAX_UPLOAD_BYTES // MEGABYTE)

    def clean_ours(self) -> list[str]:
        return split_list(self.cleaned_data["ours"].replace(" ", ","))


class ZendeskForm(ImportForm):
    url = forms.CharField(
        label=_("Zendesk address"), widget=forms.TextInput({"placeholder": "acme.zendesk.com"})
    )
    secret = forms.CharField(
        label=_("OAuth access token"),
        widget=_SECRET,
        help_text=_("An admin’s, with the scope “read”. It is deleted when the import ends."),
    )


class FreshdeskForm(ImportForm):
    url = forms.CharField(
        label=_("Freshdesk address"), widget=forms.TextInput({"placeholder": "acme.freshdesk.com"})
    )
    secret = forms.CharField(
        label=_("API key"),
        widget=_SECRET,
        help_text=_("An admin’s, from their profile settings. It is deleted when the import ends."),
    )


FORMS = {"file": FileForm, "zendesk": ZendeskForm, "freshdesk": FreshdeskForm}
