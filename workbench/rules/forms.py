from typing import Any

from django import forms
from django.conf.locale import LANG_INFO
from django.utils.translation import gettext_lazy as _

from accounts.access import Perm, teams_with
from accounts.models import Team, User
from desk.rules import order_value_of
from integrations.models import Mailbox
from tickets.choices import Category, Priority
from tickets.models import Rule
from tickets.tags import split_list
from workbench.people import workers_in

LANGUAGES = ("en", "zh", "es", "fr", "de", "ja")


class ListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return split_list(super().clean(value))


def _ticks(label: Any, **options: Any) -> forms.Field:
    widget = forms.CheckboxSelectMultiple
    return forms.TypedMultipleChoiceField(label=label, widget=widget, required=False, **options)


def language_name(code: str) -> str:
    known: Any = LANG_INFO
    return "中文" if code == "zh" else str(known.get(code, {}).get("name_local", code))


class RuleForm(forms.Form):
    CONDITIONS = ("words", "categories", "mailboxes", "languages", "customer_tags")

    expected_version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    name = forms.CharField(label=_("Name"), widget=forms.TextInput({"autofocus": True}))
    team = forms.ChoiceField(label=_("For the tickets of"))
    enabled = forms.BooleanField(label=_("This rule is on"), required=False, initial=True)

    words = ListField(
        label=_("Words"),
        required=False,
        help_text=_("Separated by commas. Any one counts, in the subject or the first message."),
    )
    categories = _ticks(_("Category"), choices=Category.choices)
    mailboxes = _ticks(_("Mailbox"))
    languages = _ticks(_("Language"))
    customer_tags = ListField(label=_("Customer’s tags"), required=False)
    min_order_value = forms.CharField(label=_("The order is worth at least"), required=False)
    currency = forms.CharField(label=_("Currency"), required=False, initial="USD")

    to_team = forms.ChoiceField(label=_("Move to another team"), required=False)
    priority = forms.ChoiceField(
        label=_("Priority"), choices=[("", _("No change")), *Priority.choices], required=False
    )
    tags = ListField(label=_("Add tags"), required=False)
    assign = forms.BooleanField(label=_("Assign in turn to those available"), required=False)
    assignees = _ticks(_("Among these, or else all the team’s agents"), coerce=int)
    capacity = forms.IntegerField(label=_("Until each has this many tickets to answer"), initial=20)

    def __init__(self, user: User, rule: Rule | None, data: Any) -> None:
        super().__init__(data, initial=_values_of(rule) if rule else None)
        supervised = teams_with(user, Perm.SUPERVISE)
        rule = rule or Rule()
        own = Team.objects.filter(pk__in=[rule.team_id] if rule.pk else supervised).order_by("pk")
        addresses = Mailbox.objects.filter(team__in=supervised).values_list("address", flat=True)
        reached = [*supervised, *filter(None, [rule.to_team_id])]
        # What the rule has already stays on offer, or saving would silently widen it.
        people = {*workers_in(reached), *User.objects.filter(pk__in=rule.assignees)}
        choices = {
            "team": own.values_list("slug", "name"),
            "to_team": [("", _("No change")), *Team.objects.values_list("slug", "name")],
            "mailboxes": [(each, each) for each in sorted({*addresses, *rule.mailboxes})],
            "languages": [
                (each, language_name(each)) for each in dict.fromkeys([*LANGUAGES, *rule.languages])
            ],
            "assignees": [(each.pk, str(each)) for each in sorted(people, key=str)],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def conditions(self) -> list[forms.BoundField]:
        fields = (self[name] for name in self.CONDITIONS)
        return [each for each in fields if getattr(each.field, "choices", True)]


def _values_of(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name, None) for name in RuleForm.base_fields} | {
        "expected_version": rule.version,
        "team": rule.team.slug,
        "to_team": rule.to_team and rule.to_team.slug,
        "min_order_value": order_value_of(rule),
        "currency": rule.currency or "USD",
    }
