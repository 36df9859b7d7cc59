"""What a team has set up for arriving tickets. Asking costs the one query of its risk rules."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Cast

from core.database.prepared import prepared
from core.ids import new_id
from tickets.models import BlockedSender, Rule, Rulebook
from tickets.risk import risk_rules_of

MAX_CACHED_TEAMS = 256


@dataclass(frozen=True)
class TeamRules:
    """The rules are shared between threads, so nothing may change them."""

    risk_phrases: list[tuple[str, str]]
    rules: tuple[Rule, ...] = ()
    blocks_senders: bool = False


def rules_of(team_id: int) -> TeamRules:
    rows = _phrases_and_version(team_id)
    phrases = [(phrase, flag) for phrase, flag in rows if flag]
    version = next((text for text, flag in rows if not flag), None)
    return TeamRules(phrases, *_at_version(team_id, version)) if version else TeamRules(phrases)


def rulebook_changed(team_id: int) -> None:
    """Call this first in a transaction that changes a team's rules or blocks. It locks them."""
    Rulebook.objects.bulk_create(
        [Rulebook(team_id=team_id, version=new_id())],
        update_conflicts=True,
        unique_fields=["team"],
        update_fields=["version"],
    )


@prepared
def _phrases_and_version(team_id: int) -> QuerySet[Any, tuple[str, str]]:
    version = Rulebook.objects.filter(team_id=team_id).values_list(
        Cast("version", TextField()), Value("")
    )
    return risk_rules_of(team_id).union(version, all=True)


@lru_cache(MAX_CACHED_TEAMS)
def _at_version(team_id: int, version: str) -> tuple[tuple[Rule, ...], bool]:
    rules = Rule.objects.filter(team_id=team_id, enabled=True, deleted=False)
    return tuple(rules), BlockedSender.objects.filter(team_id=team_id).exists()
