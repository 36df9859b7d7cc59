"""What a list can be narrowed by. REST, the inbox and saved views all take every name here."""

from collections.abc import Callable, Collection, Mapping

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Team
from core.errors import Invalid
from core.inputs import clean_choice
from tickets.choices import Category, Priority, RiskLevel, WaitingOn
from tickets.states import Status
from tickets.tags import clean_tag

Filter = Callable[[str], Q]


def _one_of(field: str, choices: Collection[str]) -> Filter:
    return lambda value: Q(**{field: clean_choice(value, choices, field=field)})


def _team(slug: str) -> Q:
    return Q(team_id=Team.objects.filter(slug=slug).values_list("pk", flat=True).first() or 0)


def _assignee(user_id: str) -> Q:
    if not (user_id.isascii() and user_id.isdigit() and len(user_id) < 19):
        raise Invalid("INVALID_ASSIGNEE", _("assignee is a user's id."), field="assignee")
    return Q(assignee_id=int(user_id))


def _due(when: str) -> Q:
    clean_choice(when, ["overdue"], field="due")
    return Q(due_at__lt=timezone.now())


FILTERS: dict[str, Filter] = {
    "status": _one_of("status", Status.values),
    "category": _one_of("category", Category.values),
    "priority": _one_of("priority", Priority.values),
    "risk_level": _one_of("risk_level", RiskLevel.values),
    "waiting_on": _one_of("waiting_on", WaitingOn.values),
    "due": _due,
    "team": _team,
    "assignee": _assignee,
    "customer_email": lambda email: Q(customer_email=email.strip().lower()),
    "tag": lambda tag: Q(tags__contains=[clean_tag(tag, field="tag")]),
    "spam": lambda value: Q(spam=clean_choice(value, ["true", "false"], field="spam") == "true"),
    "external_id": lambda external_id: Q(external_id=external_id),
}


def conditions_of(given: Mapping[str, str]) -> list[Q]:
    return [narrow(given[name]) for name, narrow in FILTERS.items() if given.get(name)]
