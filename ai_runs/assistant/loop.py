"""The bounded tool loop. It ends in an answer or a checked draft, and changes nothing."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from ai_runs import reasons
from ai_runs.assistant.tools import Lookups
from ai_runs.drafting import briefing
from ai_runs.drafting.calls import Calls
from ai_runs.drafting.case import DraftResult, Json
from ai_runs.drafting.pipeline import ATTEMPTS
from ai_runs.drafting.prompt_files import load_prompt, shape_for
from ai_runs.drafting.repairing import failed_attempt
from ai_runs.drafting.schema import (
    FirstSuggestion,
    Line,
    Name,
    Shape,
    Suggestion,
    Unreadable,
    Visible,
)
from ai_runs.drafting.second_reading import read_again
from ai_runs.drafting.tidying import tidy
from ai_runs.drafting.verdict import failed, judge, unreadable
from checks.findings import Finding
from tickets.models import Action

MAX_STEPS = 8
PROMPT = Path(__file__).with_name("prompts") / "assistant-v1.md"


class Step(Shape):
    tool: Literal[
        "search_policy",
        "list_orders",
        "list_coupons",
        "list_earlier_tickets",
        "list_actions",
        "stage",
        "answer",
    ]
    query: Line | None = None
    text: Annotated[str, Field(max_length=2000), Visible] | None = None
    draft: Suggestion | None = None
    amends: Name | None = None


class FirstStep(Step):
    draft: FirstSuggestion | None = None


@dataclass(frozen=True)
class Task:
    requests: list[str]
    dialogue: list[Json]
    current_draft: Json | None
    may_stage: bool


@dataclass(frozen=True)
class Drafted:
    outcome: DraftResult
    amends: Action | None = None


def work_on(task: Task, lookups: Lookups, calls: Calls, prompt_version: str) -> str | Drafted:
    """The model's words for the agent, or what became of its draft."""
    prompt = f"{PROMPT.read_text(encoding='utf-8')}\n{load_prompt(prompt_version)}"
    lookups.search_policy(*briefing.question(lookups.case))
    lookups.remember((task.current_draft or {}).get("proposal", {}))
    shape = Step if shape_for(prompt_version) is Suggestion else FirstStep
    steps: list[Json] = []
    repair: Json = {}
    failures = 0
    for left in range(MAX_STEPS, 0, -1):
        given = briefing.model_input(lookups.case, lookups.passages)
        del given["orders"], given["coupons"]
        given |= vars(task) | repair | {"steps": steps, "steps_left": left}
        try:
            step = calls.ask(prompt, given, shape)
            if step.tool == "answer" and step.text:
                return step.text
            if step.tool != "stage" or not task.may_stage or step.draft is None:
                steps.append(
                    {"tool": step.tool, "query": step.query, "result": _use(step, lookups)}
                )
                continue
            drafted = _stage(step.draft, step.amends, lookups)
            outcome = read_again(drafted.outcome, calls, lookups.case.today, by_model=True)
            drafted = replace(drafted, outcome=outcome)
        except Unreadable as error:
            drafted = Drafted(unreadable(error))
        findings = drafted.outcome.findings
        calls.note(findings)
        failures += 1
        if drafted.outcome.status != "FAILED" or failures == ATTEMPTS:
            return drafted
        repair = {"failed_attempt": failed_attempt(calls, findings, lookups.passages)}
    detail = reasons.TOO_MANY_STEPS()
    return Drafted(DraftResult("FALLBACK", "TOO_MANY_STEPS", detail))


def _use(step: Step, lookups: Lookups) -> object:
    if step.tool == "search_policy" and step.query:
        return lookups.search_policy(step.query)
    if step.tool.startswith("list_"):
        return getattr(lookups, step.tool)()
    return "Refused: an argument is missing, or staging is not allowed now."


def _stage(draft: Suggestion, amends: str | None, lookups: Lookups) -> Drafted:
    proposals = [each.proposal for each in tidy(draft, lookups.case, lookups.passages).actions]
    named = [each.coupon for each in proposals]
    written = [draft.proposal, *(each.proposal for each in draft.actions)]
    if any(each and each.order for each in written):  # Else code filled in the only one.
        named += [each.order for each in proposals]
    unknown = [name for name in named if name and name.upper() not in lookups.ids]
    if amends and amends not in lookups.amendable:
        unknown.append(amends)
    if unknown:
        reason = reasons.NOT_LOOKED_UP(unknown[0])
        return Drafted(failed([Finding("INVALID_PROPOSAL", params={"reason": reason})]))
    amended = lookups.amendable.get(amends or "")
    outcome = judge(draft, lookups.case_without(amended), lookups.passages)
    return Drafted(replace(outcome, snapshot=lookups.snapshot()), amended)
