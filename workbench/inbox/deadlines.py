"""The page on which a supervisor sets a team's hours and reply targets."""

import re
from datetime import date
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from accounts.access import Perm, access_team, teams_with
from accounts.models import Team
from core.errors import Conflict, Invalid
from core.text.folding import fold
from desk.deadlines import MAX_TARGET_MINUTES, set_deadlines
from tickets.business_hours import DAYS, zone_names
from tickets.choices import Priority
from tickets.models import ServiceLevel
from workbench.pages import SignedIn, require_form, show_refusal

TARGETS = {"first_reply_minutes": _("First reply"), "next_reply_minutes": _("Next reply")}


class _Listed(forms.CharField):
    """Values with commas or spaces between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        text = re.sub(r"\s*[-~]\s*", "-", fold(super().clean(value)))
        return re.findall(r"[^\s,;、]+", text)


class _Days(_Listed):
    def clean(self, value: Any) -> Any:
        try:
            return [date.fromisoformat(each) for each in super().clean(value)]
        except ValueError:
            raise forms.ValidationError(_("Write days as 2027-02-08.")) from None


class DeadlinesForm(forms.Form):
    expected_version = forms.IntegerField(widget=forms.HiddenInput)
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=lambda: [(name, name) for name in sorted(zone_names())]
    )
    holidays = forms.CharField(
        label=_("Public holidays"),
        required=False,
        help_text=_("A country, such as CN, US or GB-ENG. China’s make-up days count as open."),
    )
    closed_days = _Days(
        label=_("Also closed on"), required=False, help_text=_("Write days as 2027-02-08.")
    )
    open_days = _Days(
        label=_("Also open on"),
        required=False,
        help_text=_("For a holiday that you work, or a make-up day that was announced lately."),
    )
    warn_minutes = forms.IntegerField(label=_("Alert this many minutes before a deadline"))
    close_after_days = forms.IntegerField(
        label=_("Close after this many days of a customer’s silence"),
        required=False,
        help_text=_("Only when an agent chose to wait for them and set no time. Empty: never."),
    )

    def __init__(self, level: ServiceLevel, data: Any) -> None:
        initial = vars(level) | {"expected_version": level.version}
        super().__init__(
            data, initial=initial | {"time_zone": level.time_zone or settings.TIME_ZONE}
        )
        self._plain = list(self.fields)
        for at, day in enumerate(DAYS):
            spans = level.hours.get(day, [])
            self.fields[f"hours.{day}"] = _Listed(label=WEEKDAYS[at], required=False, initial=spans)
        for target, label in TARGETS.items():
            for priority in Priority:
                self.fields[f"{target}.{priority}"] = forms.IntegerField(
                    min_value=1,
                    max_value=MAX_TARGET_MINUTES,
                    initial=getattr(level, target)[priority],
                    widget=forms.NumberInput({"aria-label": f"{priority.label}: {label}"}),
                )

    def sections(self) -> dict[str, Any]:
        return {
            "targets": [
                (each.label, [self[f"{target}.{each}"] for target in TARGETS])
                for each in reversed(Priority)
            ],
            "days": [self[f"hours.{day}"] for day in DAYS],
            "others": [self[name] for name in self._plain[1:]],
        }

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, value in self.cleaned_data.items():
            group, dot, key = name.partition(".")
            values[group] = values.get(group, {}) | {key: value} if dot else value
        return values


@require_form
def deadlines(request: SignedIn) -> HttpResponse:
    team = access_team(request.user, Perm.SUPERVISE, request.GET.get("team", ""))
    form = DeadlinesForm(ServiceLevel.of(team.pk), request.POST or None)
    if form.is_valid():
        try:
            set_deadlines(actor=request.user, team_id=team.pk, **form.values())
        except (Invalid, Conflict) as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, _("Saved. Open tickets get their new deadlines in a moment."))
            return redirect(f"{request.path}?team={team.slug}")
    teams = Team.objects.filter(pk__in=teams_with(request.user, Perm.SUPERVISE))
    context = {"form": form, "team": team, "teams": teams, "columns": TARGETS.values()}
    status = 400 if form.errors else 200
    return render(request, "inbox/deadlines.html", context | form.sections(), status=status)
