import json
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.access import system_user
from demo.identity import is_demo_database
from demo.scratch import scratch_demo
from evals import reports
from evals.baseline import write_baseline
from evals.commanding import RunCommand
from evals.comparison import Verdict
from evals.gate import accept_run
from evals.models import Kind, LearnedCase
from evals.planning import plan_run
from evals.suite import default_folder, demo_folder


class Command(RunCommand):
    help = "Run the eval cases against the baseline. Exits with 1 when the gate is closed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--junit", type=Path, metavar="FILE", help="Also write the results as JUnit XML.")
        add("--repeats", type=int, default=1, help="Run each case so often, to find unstable ones.")
        add("--accept", action="store_true", help="Make these results the baseline.")
        add("--merge", action="store_true", help="With --accept: mark what differs as unstable.")
        add("--demo", action="store_true", help="Use the demo shop, in a temporary database.")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["suite"] or (demo_folder() if options["demo"] else default_folder())
        if not (folder or LearnedCase.objects.exists()):
            folder = demo_folder()
        shipped = folder and folder.resolve() == demo_folder().resolve()
        in_scratch = options["demo"] or (shipped and not is_demo_database())
        if in_scratch and options["verbosity"]:
            self.stderr.write("Loading the demo shop into a temporary database.", style_func=str)
        with scratch_demo() if in_scratch else nullcontext():
            self._run(folder, options)

    def _run(self, folder: Path | None, options: dict[str, Any]) -> None:
        actor = system_user()
        chosen = {
            name: options[name] for name in ("provider", "model", "prompt_version", "repeats")
        }
        run = self.perform(
            plan_run(actor=actor, kind=Kind.GATE, folder=folder, **chosen), folder, options
        )
        verdict = Verdict(list(run.results.order_by("case_id")))
        if options["json"]:
            report = reports.gate_json(verdict, run.conditions, run.baseline_conditions)
            self.stdout.write(json.dumps(report, ensure_ascii=False))
        else:
            self.stdout.write(reports.gate_text(run, verdict))
        if path := options["junit"]:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(reports.junit(verdict))
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror}") from None
        if options["accept"]:
            accept_run(actor=actor, run_id=run.pk)
            place = folder and write_baseline(folder, run, verdict.results, merge=options["merge"])
            self.stderr.write(
                f"Accepted as the baseline, in {place or 'the database'}.", style_func=str
            )
        elif not verdict.is_open:
            names = ", ".join(result.case_id for result in verdict.closing[:10])
            more = ", …" if len(verdict.closing) > 10 else "."
            raise CommandError(f"The gate is closed by {names}{more}")
