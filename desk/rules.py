"""Supervisors write a team's rules, put them in order, and try them on past tickets."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils.translation import gettext as _

from accounts.access import Perm, access_team, require_anywhere, teams_with
from accounts.models import Membership, User
from accounts.roles import Role
from audit.trail import denied, record, service
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_choice, clean_email, clean_line
from core.money import clean_currency, to_major, to_minor
from desk.working import team_named
from tickets.choices import Category, Priority
from tickets.models import Message, Rule, Ticket
from tickets.rule_matching import MAX_MATCHED_CHARS, Arrival
from tickets.rulebook import rulebook_changed
from tickets.tags import clean_tags

MAX_RULES = 100
MAX_VALUES = 50
MAX_CAPACITY = 1000
TRIAL_TICKETS = 500


@dataclass(frozen=True)
class Trial:
    tried: int
    matched: list[Ticket]


def visible_rules(user: User) -> QuerySet[Rule]:
    require_anywhere(user, Perm.SUPERVISE)
    own = Rule.objects.filter(team_id__in=teams_with(user, Perm.SUPERVISE), deleted=False)
    return own.select_related("team", "to_team")


def access_rule(actor: User, rule_id: int) -> Rule:
    rule = visible_rules(actor).filter(pk=rule_id).first()
    if rule is None:
        raise denied(NotFound(), actor=actor, rule_id=rule_id)
    return rule


@service
def save_rule(
    *, actor: User, rule_id: int | None = None, expected_version: int | None = None, **given: Any
) -> Rule:
    """Add a rule at the end of its team's list, or change the given fields of one."""
    rule = _locked(actor, rule_id, given.get("team", ""))
    if expected_version not in (None, rule.version):
        detail = _("Somebody else has changed this rule since you loaded it. Nothing was saved.")
        raise Conflict("STALE_VERSION", detail, current_version=rule.version)
    _fill(rule, given)
    others = list(Rule.objects.filter(team=rule.team, deleted=False).exclude(pk=rule.pk))
    if len(others) >= MAX_RULES:
        raise Invalid("TOO_MANY", _("A team has at most %d rules.") % MAX_RULES)
    place = given.get("position") or (rule.position if rule.pk else MAX_RULES)
    rule.version += bool(rule.pk)
    rule.save()
    _number([*others[: place - 1], rule, *others[place - 1 :]])
    record("rule.saved", actor=actor, target=rule, enabled=rule.enabled, version=rule.version)
    return rule


@service
def delete_rule(*, actor: User, rule_id: int) -> None:
    rule = _locked(actor, rule_id)
    Rule.objects.filter(pk=rule_id).update(deleted=True, enabled=False)
    _number(list(Rule.objects.filter(team=rule.team, deleted=False)))
    record("rule.deleted", actor=actor, target=rule)


@service
def try_rule(*, actor: User, rule_id: int | None = None, **given: Any) -> Trial:
    """Which of the team's newest tickets meet a rule, with any unsaved changes. Changes none."""
    rule = _found_or_new(actor, rule_id, given.get("team", ""))
    _fill(rule, given)
    written = Message.objects.filter(ticket=OuterRef("pk"), author=Message.Author.CUSTOMER)
    own = Ticket.objects.filter(team=rule.team, erased_at=None, spam=False).order_by("-pk")
    opening = Subquery(written.values(start=Left("body", MAX_MATCHED_CHARS))[:1])
    tickets = list(own.annotate(opening=opening)[:TRIAL_TICKETS])
    matched: list[Ticket] = [
        each for each in tickets if Arrival(each, f"{each.subject}\n{each.opening}").meets(rule)
    ]
    counts: dict[str, Any] = {"tried": len(tickets), "matched": len(matched)}
    record("rule.tried", actor=actor, team_id=rule.team_id, rule_id=rule_id, **counts)
    return Trial(len(tickets), matched)


def order_value_of(rule: Rule) -> str:
    total = rule.min_order_total
    return "" if total is None else str(to_major(total, rule.currency))


def _found_or_new(actor: User, rule_id: int | None, team: str) -> Rule:
    if rule_id is None:
        return Rule(team=access_team(actor, Perm.SUPERVISE, team))
    rule = access_rule(actor, rule_id)
    if team not in ("", rule.team.slug):
        raise Invalid("TEAM_FIXED", _("A rule stays with its team."), field="team")
    return rule


def _locked(actor: User, rule_id: int | None, team: str = "") -> Rule:
    rulebook_changed(_found_or_new(actor, rule_id, team).team_id)
    return _found_or_new(actor, rule_id, team)


def _number(rules: list[Rule]) -> None:
    for position, rule in enumerate(rules, start=1):
        rule.position = position
    Rule.objects.bulk_update(rules, ["position"])


def _fill(rule: Rule, given: Mapping[str, Any]) -> None:
    cleaners: dict[str, Callable[..., Any]] = {
        "name": partial(clean_line, limit=120),
        "mailboxes": _each(clean_email),
        "languages": _each(_clean_language),
        "categories": _each(partial(clean_choice, choices=Category.values)),
        "words": _each(_clean_phrase),
        "customer_tags": clean_tags,
        "tags": clean_tags,
        "priority": partial(clean_choice, choices=["", *Priority.values]),
    }
    for name, clean in cleaners.items():
        setattr(rule, name, clean(given.get(name, getattr(rule, name)), field=name))
    for name in ("enabled", "assign", "assignees", "capacity"):
        setattr(rule, name, given.get(name, getattr(rule, name)))
    _fill_order_value(rule, given)
    if "to_team" in given:
        to = team_named(given["to_team"], field="to_team") if given["to_team"] else None
        rule.to_team = None if to == rule.team else to
    if given.keys() & {"assignees", "to_team"}:
        _require_workers(rule)
    if not 1 <= rule.capacity <= MAX_CAPACITY:
        detail = _("The capacity is from 1 to %d tickets.") % MAX_CAPACITY
        raise Invalid("INVALID_CAPACITY", detail, field="capacity")
    if not (rule.to_team or rule.priority or rule.tags or rule.assign):
        raise Invalid("NO_EFFECT", _("A rule must set a team, a priority, tags or an assignee."))


def _fill_order_value(rule: Rule, given: Mapping[str, Any]) -> None:
    value = given.get("min_order_value", order_value_of(rule))
    rule.currency = clean_currency(given.get("currency", rule.currency)) if value else ""
    rule.min_order_total = (
        to_minor(value, rule.currency, field="min_order_value") if value else None
    )


def _require_workers(rule: Rule) -> None:
    team = rule.to_team or rule.team
    members = Membership.objects.filter(team=team, role__in=[Role.AGENT, Role.SUPERVISOR])
    if not set(rule.assignees) <= set(members.values_list("user_id", flat=True)):
        detail = _("Everyone chosen must work on the tickets of %s.") % team
        raise Invalid("INVALID_ASSIGNEE", detail, field="assignees")
    if rule.assignees and not rule.assign:
        raise Invalid("NOT_ASSIGNING", _("Turn assigning on, or choose nobody."), field="assignees")


def _each(clean: Callable[..., str]) -> Callable[..., list[str]]:
    def clean_all(values: Iterable[str], *, field: str) -> list[str]:
        cleaned = list(dict.fromkeys(clean(each, field=field) for each in values))
        if len(cleaned) > MAX_VALUES:
            raise Invalid("TOO_MANY", _("Give at most %d.") % MAX_VALUES, field=field)
        return cleaned

    return clean_all


def _clean_language(code: str, *, field: str) -> str:
    if not re.fullmatch("[a-z]{2}|zh-han[st]", code := code.strip().lower()):
        detail = _("A language is a code such as en, zh or zh-hant.")
        raise Invalid("INVALID_LANGUAGE", detail, field=field)
    return code


def _clean_phrase(phrase: str, *, field: str) -> str:
    if not any(char.isalnum() for char in phrase):
        raise Invalid("INVALID_PHRASE", _("A phrase needs a letter or a digit."), field=field)
    return clean_line(phrase, field=field, limit=100)
