"""Asking for a run: what it would cover and cost, and queueing it."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TypedDict, Unpack

from django.conf import settings
from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from accounts.models import User
from ai_runs.drafting.prompt_files import load_prompt, prompt_files
from ai_runs.providers.base import cost_of, price_of
from ai_runs.routing import setup_for
from audit.trail import record, service
from core.errors import Conflict, Invalid
from core.field_names import field_name
from core.inputs import clean_choice, clean_line
from core.tasks import wake
from evals import replay
from evals.access import STARTERS, teams_for
from evals.models import EvalRun, Kind, Status
from evals.rehearsal.past import sample_of
from evals.suite import Entry, default_folder, load_entries
from knowledge.access import access_version
from knowledge.models import Status as VersionStatus
from knowledge.models import Version

MAX_REPEATS = 10
RECENT_TICKETS = 50
SAMPLE_TICKETS = 100
MAX_TICKETS = 500
MAX_WAITING = 3
# A typical call besides its prompt: three passages, a thread and the schema in; one draft out.
INPUT_TOKENS, OUTPUT_TOKENS = 4000, 600
BYTES_A_TOKEN = 4
# A second reading: its prompt, the passages and a reply in; a verdict for each sentence out.
READING_TOKENS = 1500, 300


class Options(TypedDict, total=False):
    provider: str
    model: str
    prompt_version: str
    repeats: int
    # These three are for a replay. `candidate` is a version that is not live yet: `returns@3`.
    candidate: str
    recent_tickets: int
    against_quote: bool
    sample: int  # how many past tickets a rehearsal takes


@dataclass(frozen=True)
class Plan:
    run: EvalRun  # not saved yet
    entries: list[Entry]
    calls: int  # to a model; the quote provider makes none
    cost: Decimal  # US dollars, and zero for a model with no known price
    priced: bool

    @property
    def estimate(self) -> str:
        if self.priced:
            text = _("This makes about %(calls)d model calls, at an estimated $%(cost).2f.")
        else:
            text = _("This makes about %(calls)d calls to a model whose price is not known.")
        return text % {"calls": self.calls, "cost": self.cost and max(self.cost, Decimal("0.01"))}


def plan_run(*, actor: User, kind: str, folder: Path | None, **options: Unpack[Options]) -> Plan:
    team_ids = teams_for(actor, STARTERS)
    run = EvalRun(requested_by=actor, kind=clean_choice(kind, Kind.values, field="kind"))
    _choose_setup(run, options)
    run.team_ids = team_ids
    if run.kind == Kind.REHEARSAL:
        return _plan_rehearsal(run, options)
    if run.kind == Kind.REPLAY:
        _choose_candidate(run, options)
    else:
        run.repeats = _within(options.get("repeats", 1), 1, MAX_REPEATS, field="repeats")
    entries = entries_of(run, folder)
    teams = [entry.team_id for entry in entries]
    tickets = replay.recently_sent(ticket_teams(run), run.recent_tickets)
    teams += tickets.values_list("ticket__team", flat=True)
    if not teams:
        raise Conflict("NO_CASES", _("There is no case or confirmed ticket to run yet."))
    run.total, run.team_ids = len(teams), sorted(set(teams))

    asked = [entry.team_id for entry in entries if not entry.case.script] + teams[len(entries) :]
    return _priced(run, entries, asked)


def _plan_rehearsal(run: EvalRun, options: Options) -> Plan:
    size = options.get("sample", SAMPLE_TICKETS)
    run.recent_tickets = _within(size, 1, MAX_TICKETS, field="sample")
    teams = [ticket.team_id for ticket in sample_of(ticket_teams(run), size)]
    if not teams:
        detail = _("There is no answered ticket that you may read. Import your history first.")
        raise Conflict("NO_HISTORY", detail)
    run.total, run.team_ids = len(teams), sorted(set(teams))
    return _priced(run, [], teams)


def _priced(run: EvalRun, entries: list[Entry], asked: list[int]) -> Plan:
    """`asked` has the team of each case or ticket that a model would be asked about."""
    calls, cost, priced = 0, Decimal(0), True
    for team_id in set(asked):
        now, then = replay.setups_of(run, setup_for(team_id))
        for setup in [now, then] if run.kind == Kind.REPLAY else [then] * run.repeats:
            if setup.provider != "quote":
                prompt = len(load_prompt(setup.prompt_version).encode()) / BYTES_A_TOKEN
                calls += asked.count(team_id)
                each = cost_of(setup.model, prompt + INPUT_TOKENS, OUTPUT_TOKENS)
                cost += asked.count(team_id) * each
                priced &= price_of(setup.model) is not None
                if run.kind == Kind.REHEARSAL and settings.SECOND_READING:
                    # Of the draft, and of the team's answer.
                    reader, readings = (
                        settings.READING_MODEL or setup.model,
                        2 * asked.count(team_id),
                    )
                    calls += readings
                    cost += readings * cost_of(reader, *READING_TOKENS)
                    priced &= price_of(reader) is not None
    return Plan(run, entries, calls, cost, priced)


@service
def request_run(
    *, actor: User, kind: str, accept_cost: bool = False, **options: Unpack[Options]
) -> EvalRun:
    """Queue a run for a worker. One that calls a model is refused until its cost is accepted."""
    plan = plan_run(actor=actor, kind=kind, folder=default_folder(), **options)
    if plan.calls and not accept_cost:
        raise Conflict("COST_NOT_ACCEPTED", plan.estimate, calls=plan.calls, cost=str(plan.cost))
    if EvalRun.objects.filter(status__in=[Status.QUEUED, Status.RUNNING]).count() >= MAX_WAITING:
        raise Conflict("TOO_MANY_RUNS", _("Other runs are under way. Wait for one to finish."))
    save_run(plan)
    wake("evals.perform_run", str(plan.run.pk))
    return plan.run


def save_run(plan: Plan) -> None:
    run = plan.run
    run.save(force_insert=True)
    record("evalrun.requested", actor=run.requested_by, target=run, kind=run.kind, cost=plan.cost)


def entries_of(run: EvalRun, folder: Path | None) -> list[Entry]:
    """A script would answer the same whatever the candidate, so a replay leaves those out."""
    if run.kind == Kind.REHEARSAL:
        return []
    readable = ticket_teams(run)
    return [
        entry
        for entry in load_entries(folder, run.team_ids)
        if (entry.ticket_id is None or entry.team_id in readable)
        and not (entry.case.script and run.kind == Kind.REPLAY)
    ]


def ticket_teams(run: EvalRun) -> set[int]:
    return {*run.team_ids} & {*teams_with(run.requested_by, Perm.VIEW_TICKETS)}


def _choose_setup(run: EvalRun, options: Options) -> None:
    if provider := options.get("provider"):
        usable = sorted({"quote", settings.MODEL_PROVIDER})
        run.provider = clean_choice(provider, usable, field="provider")
    run.model = clean_line(options.get("model", ""), field="model", limit=200, required=False)
    run.prompt_version = options.get("prompt_version", "")
    prompt = run.prompt_version or settings.PROMPT_VERSION
    clean_choice(prompt, list(prompt_files()), field="prompt_version")
    if run.model and (run.provider or settings.MODEL_PROVIDER) == "quote":
        detail = _("The quote provider has no model. Set SIGNOFF_MODEL_PROVIDER first.")
        raise Invalid("NO_PROVIDER", detail, field="model")


def _choose_candidate(run: EvalRun, options: Options) -> None:
    recent = options.get("recent_tickets", RECENT_TICKETS)
    run.recent_tickets = _within(recent, 0, MAX_TICKETS, field="recent_tickets")
    run.against_quote = options.get("against_quote", False)
    if name := options.get("candidate"):
        run.candidate = _candidate(run.requested_by, name)
    elif not (run.provider or run.model or run.prompt_version or run.against_quote):
        detail = _("Choose a policy version, a prompt or a model to try.")
        raise Invalid("NO_CANDIDATE", detail, field="candidate")


def _candidate(actor: User, name: str) -> Version:
    slug, _at, number = name.rpartition("@")
    if not (slug and number.isascii() and number.isdigit() and len(number) < 10):
        raise Invalid("INVALID_CANDIDATE", _("Write it as returns@3."), field="candidate")
    version = access_version(actor, slug, int(number))
    if version.status != VersionStatus.READY:
        detail = _("Only a version that is indexed and not yet live can be replayed.")
        raise Conflict("NOT_A_CANDIDATE", detail, field="candidate")
    return version


def _within(value: int, least: int, most: int, *, field: str) -> int:
    if not least <= value <= most:
        detail = _("%(field)s must be from %(least)d to %(most)d.")
        values = {"field": field_name(field), "least": least, "most": most}
        raise Invalid("OUT_OF_RANGE", detail % values, field=field)
    return value
