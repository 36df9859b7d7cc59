from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm, require_anywhere, teams_with
from core.errors import Conflict, Invalid
from core.money import format_money
from desk import notifying, rules
from tickets.choices import Category
from tickets.models import Rule
from workbench.pages import SignedIn, require_form, show_refusal, whole_number
from workbench.people import names_of, workers_in
from workbench.rules.forms import RuleForm, language_name

MAX_SHOWN_MATCHES = 20


@require_safe
def rule_list(request: SignedIn) -> HttpResponse:
    own = list(rules.visible_rules(request.user))
    names = names_of(user_id for rule in own for user_id in rule.assignees)
    people = workers_in(teams_with(request.user, Perm.SUPERVISE))
    context = {
        "rules": [{"rule": rule, "team": rule.team} | _in_words(rule, names) for rule in own],
        "people": people.annotate(away=F("agent__away")),
    }
    return render(request, "rules/list.html", context)


@require_form
def edit_rule(request: SignedIn, rule_id: int | None = None) -> HttpResponse:
    user, trial = request.user, None
    require_anywhere(user, Perm.SUPERVISE)
    rule = None if rule_id is None else rules.access_rule(user, rule_id)
    form = RuleForm(user, rule, request.POST or None)
    if form.is_valid():
        try:
            if "try" in request.POST:
                trial = rules.try_rule(actor=user, rule_id=rule_id, **form.cleaned_data)
            else:
                rules.save_rule(actor=user, rule_id=rule_id, **form.cleaned_data)
                messages.success(request, _("Rule saved."))
                return redirect("rules")
        except (Invalid, Conflict) as refusal:
            show_refusal(form, refusal)
    shown = trial.matched[:MAX_SHOWN_MATCHES] if trial else []
    context = {"form": form, "rule": rule, "trial": trial, "shown": shown}
    return render(request, "rules/edit.html", context, status=400 if form.errors else 200)


@require_POST
def place_rule(request: SignedIn, rule_id: int) -> HttpResponse:
    rules.access_rule(request.user, rule_id)
    position = whole_number(request.POST.get("position", ""), field="position")
    rules.save_rule(actor=request.user, rule_id=rule_id, position=position)
    return redirect("rules")


@require_POST
def delete_rule(request: SignedIn, rule_id: int) -> HttpResponse:
    rules.delete_rule(actor=request.user, rule_id=rule_id)
    messages.success(request, _("Rule deleted."))
    return redirect("rules")


@require_POST
def set_away(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.SUPERVISE)
    user_id = whole_number(request.POST.get("person", ""), field="person")
    notifying.set_away(actor=request.user, user_id=user_id, away="away" in request.POST)
    return redirect("rules")


def _in_words(rule: Rule, names: Mapping[int, str]) -> dict[str, Any]:
    least = rule.min_order_total
    people = [names[each] for each in rule.assignees if each in names] or [_("All agents")]
    conditions = [
        (_("Words"), rule.words),
        (_("Category"), [Category(each).label for each in rule.categories]),
        (_("Mailbox"), rule.mailboxes),
        (_("Language"), [language_name(each) for each in rule.languages]),
        (_("Customer’s tags"), rule.customer_tags),
        (
            _("The order is worth at least"),
            least is not None and [format_money(least, rule.currency)],
        ),
    ]
    effects = [
        (_("Team"), rule.to_team and [rule.to_team]),
        (_("Priority"), rule.priority and [rule.get_priority_display()]),
        (_("Tags"), rule.tags),
        (_("In turn, up to %d each") % rule.capacity, rule.assign and people),
    ]
    return {
        "conditions": [each for each in conditions if each[1]],
        "effects": [each for each in effects if each[1]],
    }
