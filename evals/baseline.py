"""What was accepted as the normal: in a suite's baseline.json, or in the workbench since."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime

from core.errors import Invalid
from core.files.yaml_files import parse, read_yaml
from evals.cases import Strict
from evals.grading import Miss
from evals.models import EvalRun, Result


class Baseline(Strict):
    accepted_at: AwareDatetime = datetime(2000, 1, 1, tzinfo=UTC)
    conditions: dict[str, Any] = {}
    # Each case's misses: none if it passed.
    cases: dict[str, list[Miss]] = {}
    # Known to go either way. `cases` holds how they fail, and a pass is no improvement.
    unstable: set[str] = set()


def read_baseline(folder: Path | None) -> Baseline:
    if folder and (path := folder / "baseline.json").exists():
        return parse(Baseline, read_yaml(path), origin=path)
    return Baseline()


def current_baseline(folder: Path | None) -> Baseline:
    """For each case the later of the two acceptances counts. A learned case has only the one."""
    written = read_baseline(folder)
    cases, conditions, latest = dict(written.cases), written.conditions, written.accepted_at
    accepted = Result.objects.filter(accepted_at__isnull=False).order_by("case_id", "-accepted_at")
    unstable, run_id = set(written.unstable), None
    columns = ("case_id", "misses", "unstable", "accepted_at", "run_id")
    for row in accepted.distinct("case_id").values(*columns):
        if row["case_id"] in written.unstable and not row["misses"]:
            continue
        at = row["accepted_at"] or written.accepted_at
        if at > written.accepted_at or row["case_id"] not in cases:
            cases[row["case_id"]] = row["misses"]
            unstable |= {row["case_id"]} if row["unstable"] else set()
        if at > latest:
            latest, run_id = at, row["run_id"]
    if run_id:
        conditions = EvalRun.objects.get(pk=run_id).conditions
    return Baseline(accepted_at=latest, conditions=conditions, cases=cases, unstable=unstable)


def write_baseline(folder: Path, run: EvalRun, results: Sequence[Result], *, merge: bool) -> Path:
    """One line a case, so that a review sees which moved. Real customers' cases stay out.

    With `merge`, a case that passes in only one of this run and the file is marked unstable.
    """
    old, lines, unstable = read_baseline(folder), [], []
    for result in sorted(results, key=lambda result: result.case_id):
        if result.ticket_id:
            continue
        name, misses = result.case_id, result.misses
        before = old.cases.get(name, misses)
        if result.unstable or name in old.unstable or (merge and bool(before) != bool(misses)):
            unstable.append(name)
            misses = misses or before
        lines.append(f"    {_json(name)}: {_json(misses)}")
    now = datetime.now(UTC).isoformat()
    head = {"accepted_at": now, "conditions": run.conditions, "unstable": unstable}
    text = _json(head, indent=2).removesuffix("\n}") + ',\n  "cases": {\n' + ",\n".join(lines)
    path = folder / "baseline.json"
    try:
        path.write_text(text + "\n  }\n}\n", encoding="utf-8")
    except OSError as error:
        raise Invalid("BASELINE_UNWRITABLE", f"{path}: {error.strerror}") from None
    return path


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, sort_keys=True)
