import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.urls import reverse

from accounts.access import system_user
from evals.commanding import RunCommand
from evals.models import Kind
from evals.planning import SAMPLE_TICKETS, Options, plan_run
from evals.rehearsal.report import report_of, text_lines
from evals.reports import plain


class Command(RunCommand):
    help = "Draft for past tickets with the present policies and model. Nothing is changed."
    takes_suite = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--tickets", dest="sample", type=int, default=SAMPLE_TICKETS, metavar="N")
        add("--yes", action="store_true", help="Accept the estimated cost.")

    def handle(self, *args: Any, **options: Any) -> None:
        actor = system_user()
        chosen = {name: options[name] for name in Options.__annotations__ if name in options}
        plan = plan_run(actor=actor, kind=Kind.REHEARSAL, folder=None, **chosen)
        if plan.calls and not options["yes"]:
            raise CommandError(f"{plan.estimate} Add --yes to go ahead.")
        run = self.perform(plan, None, options)
        report = report_of(actor, run)
        if options["json"]:
            self.stdout.write(json.dumps({"id": str(run.pk), **report}, ensure_ascii=False))
        else:
            self.stdout.write(plain("\n".join(text_lines(report))))
            self.stdout.write(f"\nEach draft is at {reverse('eval_run', args=[run.pk])}")
        if failed := [row["error"] for row in report["tickets"] if row["error"]]:
            raise CommandError(f"{len(failed)} could not be rehearsed. {failed[0]}")
