"""What `run_evals`, `replay` and `rehearse` share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from core.commands import ServiceCommand, progress_bar
from evals.drafting import JOBS
from evals.models import EvalRun
from evals.planning import Plan
from evals.runner import perform_now

MAX_JOBS = 32


def _jobs(text: str) -> int:
    if not 1 <= int(text) <= MAX_JOBS:
        raise ArgumentTypeError(f"choose from 1 to {MAX_JOBS}")
    return int(text)


class RunCommand(ServiceCommand):
    takes_suite = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--json", action="store_true", help="Print the results as JSON.")
        if self.takes_suite:
            add("--suite", type=Path, metavar="FOLDER", help="A folder that has cases/*.yaml.")
        add("--provider", default="", help="quote, or the configured provider.")
        add("--model", default="", help="A model to try.")
        add("--prompt", dest="prompt_version", default="", help="A prompt version to try.")
        add("--jobs", type=_jobs, default=JOBS, help="How many cases run at once.")

    def perform(self, plan: Plan, folder: Path | None, options: dict[str, Any]) -> EvalRun:
        if plan.calls:
            self.stderr.write(plan.estimate, style_func=str)
        with progress_bar(options["verbosity"], "cases", total=plan.run.total) as bar:
            return perform_now(plan, folder, jobs=options["jobs"], progress=bar.update)
