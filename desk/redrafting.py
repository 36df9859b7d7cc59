"""Drafting again for tickets that still wait, once what they lacked is there."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from itertools import islice
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from ai_runs import circuit_breaker, limits, reasons
from ai_runs.drafting import briefing
from ai_runs.drafting.order_sources import STATE_FIELDS, order_states
from ai_runs.drafting.prompt_files import load_prompt
from ai_runs.models import AIRun, RunStatus
from ai_runs.models.runs import CITES_AN_ORDER
from ai_runs.providers.base import ProviderError
from ai_runs.providers.probe import probe_model
from ai_runs.routing import setup_for
from audit.models import AuditEvent
from audit.trail import service
from core.encoders.model_cache import MISSING, ModelMissing
from core.ids import first_id_at
from desk import runs
from desk.drafting import case_for
from knowledge.models import Version
from knowledge.retrieval import MAX_PASSAGES, retrieve, warm_up
from shop.facts import MAX_ORDERS
from shop.models import Order
from tickets.choices import WaitingOn
from tickets.models import Ticket
from tickets.models.tickets import UNFINISHED

MAX_RUNS_A_SWEEP = 200
# A provider may answer the probe and still fail on one ticket.
MAX_FALLBACKS_A_DAY = 3
PROVIDER_REST = timedelta(minutes=1)
# A new passage need not convince the search: the new run decides.
EVIDENCE_ALLOWANCE = 1
# A version's time is taken before others can see it.
COMMIT_MARGIN = timedelta(minutes=1)
GRANTS_FOLLOWED_FOR = timedelta(minutes=10)


def redraft_unavailable() -> None:
    """Those that fell back for the budget, a sender's limit, or a model that wasn't there."""
    if settings.MODEL_PROVIDER != "quote" and circuit_breaker.over_budget():
        return
    today = limits.start_of_day()
    stopped = _waiting().filter(
        Q(error_code="MODEL_UNAVAILABLE") | Q(error_code="SENDER_LIMIT", created_at__lt=today)
    )
    fallbacks = Count(
        "ticket__runs",
        filter=Q(ticket__runs__error_code="MODEL_UNAVAILABLE", ticket__runs__created_at__gte=today),
    )
    rows = stopped.annotate(tries=fallbacks).filter(tries__lt=MAX_FALLBACKS_A_DAY).order_by("pk")
    model_works, search_works = cache(_model_works), cache(_search_works)

    def cause_is_gone(run: AIRun) -> bool:
        cause = getattr(run.detail, "code", "")
        if cause in (reasons.BUDGET_SPENT.code, reasons.SENDER_LIMIT.code):
            return True
        if cause == MISSING.code:
            return search_works()
        setup = setup_for(run.team_id, run.ticket_id)
        rested = (run.finished_at or today) < timezone.now() - PROVIDER_REST
        return rested and model_works(setup.model, setup.prompt_version)

    known = rows.only("detail", "team", "ticket", "finished_at")
    _redraft_all(run.pk for run in known if cause_is_gone(run))


def redraft_for_orders() -> None:
    """Those whose customer has an order that the run never saw, or saw in another state."""
    rests_on_orders = Q(status=RunStatus.WAIT_CONFIRM) & (
        Q(suggestion__kind="question") | CITES_AN_ORDER
    )
    waiting = _waiting().filter(Q(error_code="NO_RELIABLE_SOURCE") | rests_on_orders)
    orders = Order.objects.filter(replaced=False, customer__in=waiting.values("ticket__customer"))
    by_customer = defaultdict(list)
    for order in orders.values_list("customer", "id", *STATE_FIELDS, named=True):
        by_customer[order.customer].append(order)

    def has_changed(customer: UUID, seen: dict[str, str]) -> bool:
        # Of very many orders a run sees only some, so the others are no news.
        now = order_states(by_customer[customer]).items()
        return any(
            seen.get(pk, state if len(seen) >= MAX_ORDERS else "") != state for pk, state in now
        )

    rows = waiting.values_list("pk", "ticket__customer", "orders_seen").order_by("pk")
    _redraft_all(pk for pk, customer, seen in rows if has_changed(customer, seen))


def redraft_for_policies() -> None:
    """Those that had no source, if a search now finds a version that the run was not given."""
    unanswered = _waiting().filter(error_code="NO_RELIABLE_SOURCE")
    if not (unanswered.exists() and (changed_at := _policies_changed_at())):
        return
    unsearched = Q(searched_at=None, created_at__lt=changed_at + COMMIT_MARGIN)
    behind = unsearched | Q(searched_at__lt=changed_at)
    for run in unanswered.filter(behind).select_related("ticket").order_by("pk")[:MAX_RUNS_A_SWEEP]:
        # Claimed first, so that sweeps which overlap share the work.
        if not AIRun.objects.filter(behind, pk=run.pk).update(searched_at=changed_at):
            continue
        if _may_now_be_answered(run):
            _redraft(run.pk)


def _waiting() -> QuerySet[AIRun]:
    tickets = Ticket.objects.filter(UNFINISHED, waiting_on=WaitingOn.US, erased_at=None)
    return AIRun.objects.filter(pk__in=tickets.values("active_run_id"), from_assistant=False)


def _policies_changed_at() -> datetime | None:
    recent = first_id_at(timezone.now() - GRANTS_FOLLOWED_FOR)
    grants = AuditEvent.objects.filter(name="document.readers_set", pk__gte=recent)
    times = Version.objects.aggregate(at=Max("available_at")), grants.aggregate(at=Max("at"))
    return max((each["at"] for each in times if each["at"]), default=None)


def _may_now_be_answered(run: AIRun) -> bool:
    case = case_for(run.ticket, run)
    question, context = briefing.question(case)
    found = retrieve(question, scope=case.scope, context=context)
    given = {each["version_id"] for each in run.snapshot.get("given", [])}
    best = {each.version_id for each in found.ranked[:MAX_PASSAGES]}
    needed = settings.RETRIEVAL_STRICTNESS - EVIDENCE_ALLOWANCE
    return bool(best - given) and found.evidence["total"] >= needed


def _model_works(model: str, prompt_version: str) -> bool:
    try:
        load_prompt(prompt_version)
        probe_model(model=model)
    except ProviderError:
        return False
    return True


def _search_works() -> bool:
    try:
        warm_up()
    except ModelMissing:
        return False
    return True


def _redraft_all(run_ids: Iterable[UUID]) -> None:
    for run_id in islice(run_ids, MAX_RUNS_A_SWEEP):
        _redraft(run_id)


@service
def _redraft(run_id: UUID) -> None:
    run = runs.lock_run(run_id)
    # Whoever answers, closes or escalates a ticket drops its run.
    if run.ticket.active_run_id == run.pk:
        runs.queue_run(run.ticket)
