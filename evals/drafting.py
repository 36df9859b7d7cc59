"""Puts cases through the production pipeline. No ticket, run or action is created."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from decimal import Decimal
from typing import TypeVar

from django.db import connection

from accounts.models import User
from ai_runs.drafting.calls import Calls
from ai_runs.drafting.case import Case, DraftResult, Setup, ThreadMessage, kind_of
from ai_runs.drafting.pipeline import draft
from checks.facts import Facts, OrderFacts
from core.text.language import language_of
from desk.drafting import case_from
from evals.cases import CaseTicket, Order
from evals.grading import Seen
from knowledge.retrieval import Scope
from shop.facts import facts_in

JOBS = 8
TRIES = 3
MAX_WAIT_SECONDS = 30
# After this many calls in a row without an answer, the provider is taken to be down.
FAILURES_UNTIL_DOWN = 8

T = TypeVar("T")
R = TypeVar("R")


class Drafter:
    """Drafts for one run: it retries a passing error, gives up on a dead provider, adds up cost."""

    def __init__(self) -> None:
        self.cost = Decimal(0)
        self._failures: list[DraftResult] = []
        self._lock = threading.Lock()

    def draft(self, case: Case, setup: Setup) -> DraftResult:
        for tried in range(1, TRIES + 1):
            with self._lock:
                if len(self._failures) >= FAILURES_UNTIL_DOWN:
                    return self._failures[-1]
            outcome = draft(case, setup)
            self._note(outcome)
            if outcome.retry_after is None or tried == TRIES:
                break
            time.sleep(min(outcome.retry_after or tried / 2, MAX_WAIT_SECONDS))
        return outcome

    def spend(self, calls: Calls) -> None:
        """Add what calls other than a draft's have cost."""
        with self._lock:
            self.cost += sum(Decimal(attempt["usage"]["cost"]) for attempt in calls.attempts)

    def _note(self, outcome: DraftResult) -> None:
        with self._lock:
            self.cost += outcome.cost
            if outcome.error_code != "MODEL_UNAVAILABLE":
                if outcome.attempts:
                    self._failures.clear()
            elif not outcome.retry_after:  # A provider that names a wait is busy, not down.
                self._failures.append(DraftResult("FALLBACK", outcome.error_code, outcome.detail))


def in_parallel(work: Callable[[T], R], items: Sequence[T], jobs: int = JOBS) -> Iterator[R]:
    """Results as they finish. Inside a transaction, other threads could not see its rows."""
    if jobs == 1 or connection.in_atomic_block:
        yield from map(work, items)
        return

    def on_own_connection(item: T) -> R:
        try:
            return work(item)
        finally:
            connection.close()

    threads = ThreadPoolExecutor(jobs, thread_name_prefix="eval")
    try:
        for future in as_completed([threads.submit(on_own_connection, item) for item in items]):
            yield future.result()
    finally:
        threads.shutdown(cancel_futures=True)


def case_of(ticket: CaseTicket, team_id: int, asked_by: User | None = None) -> Case:
    return case_from(
        subject=ticket.subject,
        thread=[
            *(ThreadMessage(t.author, t.text) for t in ticket.earlier),
            ThreadMessage("customer", ticket.body),
        ],
        language=language_of(f"{ticket.subject}\n{ticket.body}"),
        facts=Facts(tuple(map(_order_facts, ticket.orders)), ticket_order=ticket.order.upper()),
        scope=Scope(team_id, asked_by, ticket.product, ticket.region),
    )


def seen_in(outcome: DraftResult, case: Case) -> Seen:
    suggestion = outcome.suggestion or {}
    return Seen(
        ending=outcome.error_code or outcome.status,
        draft=suggestion.get("draft_reply", ""),
        retrieved=source_names([*outcome.snapshot.get("passages", []), *outcome.sources]),
        given=source_names(outcome.snapshot.get("given", [])),
        kind=kind_of(suggestion, outcome.error_code),
        cited=source_names(outcome.sources),
        classification=suggestion.get("classification", ""),
        action=suggestion.get("action", ""),
        risk=suggestion.get("risk_level", case.risk.level),
        handoff=outcome.status == "HUMAN_HANDOFF" or case.risk.needs_supervisor,
    )


def source_names(passages: Sequence[dict[str, object]]) -> list[str]:
    policies = (each for each in passages if each["document"])
    return list(dict.fromkeys(f"{each['document']}@{each['version']}" for each in policies))


def shown_to_model(outcome: DraftResult) -> str:
    return "\n".join(attempt["input"]["user"] for attempt in outcome.attempts)


def error_of(outcome: DraftResult) -> str:
    return outcome.detail if outcome.error_code == "MODEL_UNAVAILABLE" else ""


def _order_facts(order: Order) -> OrderFacts:
    return facts_in(order.model_dump())[0]
