"""The supervisors' risk list: saving a rule, and trying one on past tickets."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.utils.translation import gettext as _

from accounts.access import Perm, require, require_admin, require_anywhere, teams_with
from accounts.models import User
from audit.trail import denied, record, service
from core.errors import Invalid, NotFound
from core.inputs import clean_choice, clean_line
from tickets.access import visible_tickets
from tickets.choices import RiskFlag
from tickets.models import Message, RiskRule
from tickets.risk import Words

TRIAL_TICKETS = 1000
TRIAL_CHARACTERS = 5000


@dataclass(frozen=True)
class Trial:
    tried: int
    matched: list[UUID]


def visible_rules(user: User) -> QuerySet[RiskRule]:
    """Those of the teams that the user supervises, and those for every team."""
    return RiskRule.objects.filter(Q(team=None) | Q(team_id__in=teams_with(user, Perm.SUPERVISE)))


@service
def save_rule(
    *,
    actor: User,
    phrase: str,
    flag: str,
    team_id: int | None,
    enabled: bool = False,
    rule_id: int | None = None,
) -> RiskRule:
    """Add a rule, or change the one with `rule_id`. Only an admin may touch one for every team."""
    rule = RiskRule(team_id=team_id) if rule_id is None else access_rule(actor, rule_id)
    for affected in {rule.team_id, team_id}:
        if affected is None:
            require_admin(actor)
        else:
            require(actor, Perm.SUPERVISE, affected)
    rule.phrase = clean_line(phrase, field="phrase", limit=100)
    if not any(char.isalnum() for char in rule.phrase):
        raise Invalid("INVALID_PHRASE", _("A phrase needs a letter or a digit."), field="phrase")
    rule.flag = clean_choice(flag, RiskFlag.values, field="flag")
    rule.team_id, rule.enabled = team_id, enabled
    rule.save()
    record("risk_rule.saved", actor=actor, target=rule, flag=flag, enabled=enabled)
    return rule


@service
def try_rule(*, actor: User, rule_id: int) -> Trial:
    """Which of the newest tickets that the actor can see the rule would flag. Changes none."""
    rule = access_rule(actor, rule_id)
    tickets = visible_tickets(actor).filter(erased_at=None)
    if rule.team_id is not None:
        tickets = tickets.filter(team_id=rule.team_id)
    subjects = dict(tickets.order_by("-pk").values_list("pk", "subject")[:TRIAL_TICKETS])
    messages = Message.objects.filter(
        ticket_id__in=subjects, author=Message.Author.CUSTOMER, automatic=False
    ).values_list("ticket_id", Left("body", TRIAL_CHARACTERS))
    texts = [*subjects.items(), *messages]
    hits = {ticket_id for ticket_id, text in texts if Words(text).contain(rule.phrase)}
    record("risk_rule.tried", actor=actor, target=rule, tried=len(subjects), matched=len(hits))
    return Trial(len(subjects), [ticket_id for ticket_id in subjects if ticket_id in hits])


def access_rule(actor: User, rule_id: int) -> RiskRule:
    require_anywhere(actor, Perm.SUPERVISE)
    rule = visible_rules(actor).filter(pk=rule_id).first()
    if rule is None:
        raise denied(NotFound(), actor=actor, rule_id=rule_id)
    return rule
