"""A finished run, for the terminal, as JSON and as JUnit XML."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.translation import gettext as _

from evals.comparison import Tally, Verdict
from evals.conditions import differences
from evals.grading import LAYERS, explain
from evals.models import Change, EvalRun, Replayed, Result, Row
from evals.replay import DIFFERENCES

# XML cannot hold these, and a terminal would obey them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def reasons(row: Row) -> list[str]:
    if row.error:
        return [row.error]
    return [f"{LAYERS[miss['layer']]}: {explain(miss)}" for miss in row.misses]


def gate_json(
    verdict: Verdict, conditions: Mapping[str, Any], before: Mapping[str, Any]
) -> dict[str, Any]:
    return {
        "gate": "open" if verdict.is_open else "closed",
        "closed_by": [result.case_id for result in verdict.closing],
        "cases": [_case_json(result) for result in verdict.results],
        "improved": [result.case_id for result in verdict.improved],
        "regressed": [result.case_id for result in verdict.regressed],
        "totals": {
            name: asdict(getattr(verdict, name)) for name in ("quality", "scripted", "critical")
        },
        "conditions": conditions,
        "changed_conditions": [
            {"name": name, "baseline": old, "now": new}
            for name, old, new in differences(before, conditions)
        ],
    }


def _case_json(result: Result) -> dict[str, Any]:
    copied = ("passed", "critical", "scripted", "unstable", "change", "error", "waiver", "failure")
    return {
        "id": result.case_id,
        **{name: getattr(result, name) for name in copied},
        "misses": [miss | {"detail": explain(miss)} for miss in result.misses],
        "seen": result.seen,
    }


def replay_json(rows: Sequence[Replayed]) -> dict[str, Any]:
    copied = ("question", "differences", "change", "critical", "error", "now", "then", "sent")
    return {
        "replayed": len(rows),
        "changed": [
            {"id": row.case_id, "ticket_id": row.ticket_id and str(row.ticket_id)}
            | {name: getattr(row, name) for name in copied}
            | {"misses": [miss | {"detail": explain(miss)} for miss in row.misses]}
            for row in rows
            if row.is_notable
        ],
    }


def junit(verdict: Verdict) -> bytes:
    """Only what closes the gate is a failure. A known or waived miss is a skip."""
    suites = Element("testsuites", name="signoff-evals")
    for name, scripted in (("quality", False), ("scripted", True)):
        results = [result for result in verdict.results if result.scripted == scripted]
        suite = SubElement(suites, "testsuite", name=name, tests=str(len(results)))
        for result in results:
            case = SubElement(suite, "testcase", classname=f"evals.{name}", name=result.case_id)
            if not result.passed:
                tag = "error" if result.error else "failure" if result.closes_gate else "skipped"
                note = SubElement(case, tag, message=plain(result.error or result.failure))
                note.text = plain("\n".join(reasons(result)))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    return bytes(tostring(suites, encoding="utf-8", xml_declaration=True))


def gate_text(run: EvalRun, verdict: Verdict) -> str:
    return plain("\n".join(_gate_lines(run, verdict)))


def _gate_lines(run: EvalRun, verdict: Verdict) -> Iterator[str]:
    tolerated = [each for each in verdict.results if not (each.passed or each.closes_gate)]
    groups = {
        _("Failing, without closing the gate"): tolerated,
        _("Improved"): verdict.improved,
        _("Closing the gate"): verdict.closing,
    }
    for title, results in groups.items():
        if results:
            yield f"{title} ({len(results)})"
            yield from (line for result in results for line in _result_lines(result))
            yield ""
    if changed := differences(run.baseline_conditions, run.conditions):
        yield _("Changed since the baseline")
        yield from (f"  {name}: {old} -> {new}" for name, old, new in changed)
        yield ""
    yield _("Provider %(provider)s, model %(model)s, prompt %(prompt)s") % run.conditions
    yield _tally_line(_("Model quality"), verdict.quality)
    yield _tally_line(_("Scripted checks"), verdict.scripted)
    yield _tally_line(_("Critical"), verdict.critical)
    if run.cost:
        yield _("Cost: $%.2f") % run.cost
    counts = {"improved": len(verdict.improved), "regressed": len(verdict.regressed)}
    state = _("The gate is open.") if verdict.is_open else _("The gate is CLOSED.")
    yield _("%(improved)d improved, %(regressed)d regressed.") % counts + f" {state}"


def _result_lines(result: Result) -> Iterator[str]:
    marks = [
        name for name in ("critical", "scripted", "unstable", "error") if getattr(result, name)
    ]
    marks += [result.change] if result.change in (Change.REGRESSED, Change.NEW) else []
    yield f"  {result.case_id}" + (f" [{', '.join(marks)}]" if marks else "")
    if result.closes_gate and not result.error:
        yield f"    {result.failure}"
    yield from (f"    {reason}" for reason in reasons(result))
    if result.waiver:
        yield "    " + _("Waived by %(owner)s until %(expires)s: %(plan)s") % result.waiver


def _tally_line(title: str, tally: Tally) -> str:
    layers = ", ".join(f"{LAYERS[layer]} {count}" for layer, count in tally.layers.items())
    return f"{title}: {tally.passed}/{tally.total} ({layers.lower()})"


def replay_text(rows: Sequence[Replayed]) -> str:
    lines = []
    notable = [row for row in rows if row.is_notable]
    for row in notable:
        what = ", ".join(str(DIFFERENCES[name]) for name in row.differences).lower()
        lines += [f"{row.case_id} [{what or _('error')}]", f"  {' '.join(row.question.split())}"]
        for title, seen in ((_("Sent"), row.sent), (_("Now"), row.now), (_("Would be"), row.then)):
            if seen:
                sources = ", ".join(seen["cited"]) or seen["ending"]
                lines.append(f"  {title} ({sources}): {' '.join(seen['draft'].split())}")
        if row.error or row.change == Change.REGRESSED:
            lines += [f"  ! {reason}" for reason in reasons(row)]
        lines.append("")
    counts = {
        "changed": sum(bool(row.differences) for row in rows),
        "total": len(rows),
        "regressed": sum(row.change == Change.REGRESSED for row in rows),
        "errors": sum(bool(row.error) for row in rows),
    }
    summary = _(
        "%(changed)d of %(total)d would change. Regressed cases: %(regressed)d. Errors: %(errors)d."
    )
    return plain("\n".join([*lines, summary % counts]))


def plain(text: str) -> str:
    return _CONTROLS.sub("", text)
