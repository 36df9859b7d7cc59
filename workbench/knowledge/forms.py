from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Team
from knowledge.readers.terms import split_names


class Names(forms.CharField):
    """A list, typed with commas."""

    def __init__(self, label: Any, placeholder: Any, **options: Any) -> None:
        widget = forms.TextInput({"placeholder": placeholder})
        super().__init__(label=label, required=False, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return split_names(super().clean(value))


def _moment(label: Any, help_text: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, required=False, widget=widget, help_text=help_text)


def _teams(label: Any) -> "forms.ModelMultipleChoiceField[Team]":
    return forms.ModelMultipleChoiceField(
        Team.objects.order_by("name"),
        label=label,
        required=False,
        to_field_name="slug",
        widget=forms.CheckboxSelectMultiple,
    )


class TermsForm(forms.Form):
    products = Names(_("Products"), _("All products"))
    regions = Names(_("Regions"), _("All regions"))
    internal = forms.BooleanField(
        label=_("Internal"),
        required=False,
        help_text=_("Informs a draft, but is never quoted to the customer."),
    )
    starts_at = _moment(_("Starts"), _("Until then, the live version stays in use."))
    ends_at = _moment(
        _("Ends"),
        _("After that, the text that it changed returns. If it changed none, the policy stops."),
    )
    candidate = forms.BooleanField(
        label=_("Hold for review"),
        required=False,
        help_text=_("Try questions against it first, then release it."),
    )


class UploadForm(TermsForm):
    teams = _teams(_("Only for these teams"))


class EditForm(TermsForm):
    title = forms.CharField(label=_("Title"), max_length=300, required=False)
    text = forms.CharField(
        label=_("Text"),
        strip=False,
        widget=forms.Textarea({"rows": 24}),
        help_text=_("Markdown. Start each topic with a ## heading, which citations will name."),
    )
    then_stop = forms.BooleanField(
        label=_("Stop the policy at the end"),
        required=False,
        help_text=_("No earlier text returns."),
    )
    expected_number = forms.IntegerField(initial=0, widget=forms.HiddenInput)
    live_number = forms.IntegerField(required=False, widget=forms.HiddenInput)


class WriteForm(EditForm):
    then_stop = None  # type: ignore[assignment]
    slug = forms.CharField(
        label=_("Slug"),
        max_length=200,
        required=False,
        widget=forms.TextInput({"placeholder": _("From the title")}),
        help_text=_("Its permanent name in addresses and the API."),
    )
    teams = _teams(_("Only for these teams"))


class AccessForm(forms.Form):
    teams = _teams(_("Teams"))
    users = Names(
        _("People"),
        "name@example.com",
        help_text=_("They can read it here. A draft uses it only if the ticket's team is ticked."),
    )
