"""Applying a team's rules. They set team, priority, tags and assignee, and nothing else."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from accounts.models import Team, User
from audit.models import AuditEvent
from audit.trail import record
from desk import lifecycle
from desk.assigning import next_in_turn
from desk.runs import queue_run
from tickets.choices import Priority
from tickets.models import Message, Notification, Rule, Ticket
from tickets.notifications import notify
from tickets.rule_matching import Arrival
from tickets.rulebook import rules_of
from tickets.search import index_text
from tickets.states import Status
from tickets.tags import with_tags


@dataclass
class Sorting:
    """The ticket's new fields, and the rules that gave them."""

    fields: dict[str, Any] = field(default_factory=dict)
    rule_ids: list[int] = field(default_factory=list)

    def set(self, rule: Rule, **fields: Any) -> None:
        self.fields |= fields
        if rule.pk not in self.rule_ids:
            self.rule_ids.append(rule.pk)


def sort_on_arrival(ticket: Ticket, text: str, rules: Sequence[Rule]) -> Sorting:
    """For a ticket that is not stored yet. Once it is, call `announce`."""
    if not rules or ticket.status == Status.COMPLETED:
        return Sorting()
    sorting = _sort(Arrival(ticket, text), [each for each in rules if not each.categories])
    for name, value in sorting.fields.items():
        setattr(ticket, name, value)
    return sorting


def sort_on_classification(
    ticket: Ticket, *, by: User | None = None, keep_priority: bool = False
) -> None:
    """For a locked ticket that has just been given a category. People's own choices stand."""
    if ticket.status == Status.COMPLETED:
        return
    rules = [each for each in rules_of(ticket.team_id).rules if ticket.category in each.categories]
    if not rules:
        return
    written = ticket.messages.filter(author=Message.Author.CUSTOMER)
    text = f"{ticket.subject}\n{written.values_list('body', flat=True).first() or ''}"
    settled = _settled(ticket, by) | ({"priority"} if keep_priority else set())
    sorting = _sort(Arrival(ticket, text), rules, settled)
    if to := sorting.fields.get("team_id"):
        record("ticket.moved", actor=None, target=ticket, to_team_id=to)
        fields: dict[str, Any] = {"assignee_id": None, "team": Team.objects.get(pk=to)}
        fields |= sorting.fields
        del fields["team_id"]
        # The draft rested on the first team's policies.
        lifecycle.change_thread(ticket, actor=None, **fields)
        index_text(ticket)
        queue_run(ticket)
    elif sorting.fields:
        lifecycle.change(ticket, actor=None, **sorting.fields)
    announce(ticket, sorting)


def announce(ticket: Ticket, sorting: Sorting) -> None:
    if sorting.fields:
        shown = {name: value for name, value in sorting.fields.items() if name != "tags"}
        record("ticket.sorted", actor=None, target=ticket, rule_ids=sorting.rule_ids, set=shown)
    if user_id := sorting.fields.get("assignee_id"):
        record("ticket.assigned", actor=None, target=ticket, assignee_id=user_id)
        notify(user_id, ticket, Notification.Kind.ASSIGNED)


def _settled(ticket: Ticket, by: User | None) -> set[str]:
    """The fields that no rule may change any more."""
    names = ("ticket.assigned", "ticket.triaged", "ticket.moved")
    events = list(AuditEvent.objects.filter(ticket_id=ticket.pk, name__in=names))
    # A move drops the draft and stops approvals, so it happens once, and under nobody's hands.
    in_hand = any(each.actor_id or each.name == "ticket.moved" for each in events)
    in_hand = in_hand or bool(by) or ticket.attended or ticket.actions.exists()
    triaged = any(each.data.get("priority_changed") for each in events)
    return ({"team"} if in_hand else set()) | ({"priority"} if triaged else set())


def _sort(arrival: Arrival, rules: Sequence[Rule], settled: Collection[str] = ()) -> Sorting:
    """For team, priority and assignee the first rule that sets one wins. Tags add up."""
    ticket, sorting = arrival.ticket, Sorting()
    met, team_id = [each for each in rules if arrival.meets(each)], ticket.team_id
    mover = next((each for each in met if each.to_team_id), None)
    if mover and mover.to_team_id and "team" not in settled:
        team_id = mover.to_team_id
        sorting.set(mover, team_id=team_id)
        # The new team's rules apply too, except those that would pass it on.
        met += [r for r in rules_of(team_id).rules if not r.to_team_id and arrival.meets(r)]

    ranker = next((each for each in met if each.priority), None)
    if ranker and "priority" not in settled and _may_become(ticket, ranker.priority):
        sorting.set(ranker, priority=ranker.priority)
    for rule in met:
        own = sorting.fields.get("tags", ticket.tags)
        if not set(rule.tags) <= set(own):
            sorting.set(rule, tags=with_tags(own, rule.tags))
    if ticket.assignee_id is None or team_id != ticket.team_id:
        for rule in met:
            is_for_team = rule.assign and (rule.to_team_id or rule.team_id) == team_id
            if (
                is_for_team
                and not ticket.needs_supervisor
                and (user := next_in_turn(rule, team_id))
            ):
                sorting.set(rule, assignee_id=user)
                break
    return sorting


def _may_become(ticket: Ticket, priority: str) -> bool:
    rise = Priority.values.index(priority) - Priority.values.index(ticket.priority)
    return rise > 0 or (rise < 0 and not ticket.risk_flags)
