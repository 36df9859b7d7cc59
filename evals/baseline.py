"""What was accepted as the normal: in a suite's baseline.json, or in the workbench since."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime

from core.errors import Invalid
from evals.cases import Strict, parse, read_yaml
from evals.grading import Miss
from evals.models import EvalRun, Result


class Baseline(Strict):
    accepted_at: AwareDatetime = datetime(2000, 1, 1, tzinfo=UTC)
    conditions: dict[str, Any] = {}
    # Each case's misses: none if it passed.
    cases: dict[str, list[Miss]] = {}


def read_baseline(folder: Path | None) -> Baseline:
    if folder and (path := folder / "baseline.json").exists():
        return parse(Baseline, read_yaml(path), origin=path)
    return Baseline()


def current_baseline(folder: Path | None) -> Baseline:
    """For each case the later of the two acceptances counts. A learned case has only the one."""
    written = read_baseline(folder)
    cases, conditions, latest = dict(written.cases), written.conditions, written.accepted_at
    accepted = Result.objects.filter(accepted_at__isnull=False).order_by("case_id", "-accepted_at")
    run_id = None
    for row in accepted.distinct("case_id").values("case_id", "misses", "accepted_at", "run_id"):
        at = row["accepted_at"] or written.accepted_at
        if at > written.accepted_at or row["case_id"] not in cases:
            cases[row["case_id"]] = row["misses"]
        if at > latest:
            latest, run_id = at, row["run_id"]
    if run_id:
        conditions = EvalRun.objects.get(pk=run_id).conditions
    return Baseline(accepted_at=latest, conditions=conditions, cases=cases)


def write_baseline(folder: Path, run: EvalRun, results: Sequence[Result]) -> Path:
    """One line a case, so that a review sees which moved. Real customers' cases stay out."""
    lines = [
        f"    {_json(result.case_id)}: {_json(result.misses)}"
        for result in sorted(results, key=lambda result: result.case_id)
        if result.ticket_id is None
    ]
    head = {"accepted_at": datetime.now(UTC).isoformat(), "conditions": run.conditions}
    text = _json(head, indent=2).removesuffix("\n}") + ',\n  "cases": {\n' + ",\n".join(lines)
    path = folder / "baseline.json"
    try:
        path.write_text(text + "\n  }\n}\n", encoding="utf-8")
    except OSError as error:
        raise Invalid("BASELINE_UNWRITABLE", f"{path}: {error.strerror}") from None
    return path


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, sort_keys=True)
