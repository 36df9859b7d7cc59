"""The risk in a customer's words: built-in hazard rules plus the supervisors' list. No model."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from django.db.models import Q, QuerySet

import checks
from checks.hazards import find_hazards, threatens_a_chargeback
from checks.secrets import customer_secret
from core.database.prepared import prepared
from core.text.folding import fold
from core.text.terms import search_terms
from tickets.choices import SUPERVISOR_FLAGS, Priority, RiskFlag, RiskLevel
from tickets.models import RiskRule, Ticket


@dataclass(frozen=True)
class Risk:
    level: str = RiskLevel.LOW.value
    flags: tuple[str, ...] = ()
    needs_supervisor: bool = False
    secret: str | None = None
    rule_version: str = ""


def assess(
    text: str,
    *,
    team_id: int | None,
    known_flags: Iterable[str] = (),
    newest: str | None = None,
    phrases: Iterable[tuple[str, str]] | None = None,
) -> Risk:
    """The risk of `text`. A secret counts only in `newest`, the part not yet answered.

    `phrases` are the team's risk rules, if they are in hand already.
    """
    rules = sorted(_rules_of(team_id) if phrases is None else phrases)
    flags = {*known_flags, *(finding.code for finding in find_hazards(text))}
    if threatens_a_chargeback(text):
        flags.add(RiskFlag.RISK_WORD.value)
    if rules:
        words = Words(text)
        flags |= {flag for phrase, flag in rules if words.contain(phrase)}
    return Risk(
        level=(RiskLevel.HIGH if flags else RiskLevel.LOW).value,
        flags=tuple(sorted(flags)),
        needs_supervisor=not SUPERVISOR_FLAGS.isdisjoint(flags),
        secret=customer_secret(text if newest is None else newest),
        rule_version=hashlib.sha256(f"{_built_in_version()}{rules}".encode()).hexdigest()[:12],
    )


def risk_rules_of(team_id: int | None) -> QuerySet[RiskRule, tuple[str, str]]:
    applying = RiskRule.objects.filter(Q(team=None) | Q(team_id=team_id), enabled=True)
    return applying.values_list("phrase", "flag")


_rules_of = prepared(risk_rules_of)


def raised_by(ticket: Ticket, flags: Iterable[str], level: str = RiskLevel.LOW) -> dict[str, Any]:
    """The ticket's fields after more risk was found. Nothing here ever lowers it."""
    merged = sorted({*ticket.risk_flags, *flags})
    levels = [ticket.risk_level, level, RiskLevel.HIGH if merged else RiskLevel.LOW]
    fields = {"risk_flags": merged, "risk_level": max(levels, key=RiskLevel.values.index)}
    return fields | ({"priority": Priority.URGENT} if RiskFlag.SAFETY in merged else {})


class Words:
    """A text prepared for finding phrases: English by word stems, Chinese by its characters."""

    def __init__(self, text: str) -> None:
        self._stems = f" {' '.join(search_terms(text))} "
        self._characters = re.sub(r"\s+", "", fold(text))

    def contain(self, phrase: str) -> bool:
        sought, by_stems = _as_sought(phrase)
        return sought in (self._stems if by_stems else self._characters)


@lru_cache(maxsize=20_000)
def _as_sought(phrase: str) -> tuple[str, bool]:
    terms = search_terms(phrase)
    if terms and phrase.isascii():
        return f" {' '.join(terms)} ", True
    return re.sub(r"\s+", "", fold(phrase)), False


@cache
def _built_in_version() -> str:
    folder = Path(checks.__file__).parent
    files = sorted(file for file in folder.rglob("*") if file.suffix in (".py", ".txt"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
