from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from ai_runs.drafting.prompt_files import prompt_files
from evals.planning import MAX_REPEATS, MAX_TICKETS, RECENT_TICKETS, SAMPLE_TICKETS
from knowledge.access import visible_documents
from knowledge.models import Status, Version

AS_NOW = ("", _("As it is now"))
NOT_ASKED = {
    "gate": ["candidate", "recent_tickets", "sample"],
    "replay": ["repeats", "sample"],
    "rehearsal": ["candidate", "recent_tickets", "repeats", "prompt_version", "model"],
}


class RunForm(forms.Form):
    candidate = forms.ChoiceField(
        label=_("Policy version"),
        required=False,
        help_text=_("Versions that are indexed but not live yet."),
    )
    prompt_version = forms.ChoiceField(label=_("Prompt"), required=False)
    model = forms.CharField(
        label=_("Model"), required=False, help_text=_("Leave empty for the model in use.")
    )
    repeats = forms.IntegerField(
        label=_("Repeats"),
        initial=1,
        min_value=1,
        max_value=MAX_REPEATS,
        help_text=_("A case that passes only some of the time is marked unstable, and fails."),
    )
    recent_tickets = forms.IntegerField(
        label=_("Recent tickets"),
        initial=RECENT_TICKETS,
        min_value=0,
        max_value=MAX_TICKETS,
        help_text=_("Confirmed tickets to replay besides the cases, of those that you may read."),
    )
    sample = forms.IntegerField(
        label=_("Past tickets"),
        initial=SAMPLE_TICKETS,
        min_value=1,
        max_value=MAX_TICKETS,
        help_text=_("A sample of the answered tickets that you may read, imported ones first."),
    )

    def __init__(self, user: User, kind: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        waiting = Version.objects.filter(status=Status.READY, document__in=visible_documents(user))
        versions = waiting.select_related("document").defer("text").order_by("-pk")[:200]
        choices = {
            "candidate": [(f"{each.document.slug}@{each.number}", str(each)) for each in versions],
            "prompt_version": [(name, name) for name in prompt_files()],
        }
        for name, options in choices.items():
            self.fields[name].choices = [AS_NOW, *options]  # type: ignore[attr-defined]
        for name in NOT_ASKED[kind]:
            del self.fields[name]
        if settings.MODEL_PROVIDER == "quote":
            self.fields.pop("model", None)


class WaiverForm(forms.Form):
    owner = forms.CharField(label=_("Owner"), max_length=120)
    plan = forms.CharField(
        label=_("Plan to fix it"), max_length=2000, widget=forms.Textarea(attrs={"rows": 3})
    )
    expires = forms.DateField(
        label=_("Expires"), widget=forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"})
    )


class CaseForm(forms.Form):
    text = forms.CharField(
        label=_("The case"),
        widget=forms.Textarea(attrs={"rows": 24, "class": "mono", "spellcheck": "false"}),
        help_text=_("Add “critical: true” for a case that must never fail."),
    )
