import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from accounts.access import system_user
from core.errors import NotFound
from evals import reports
from evals.commanding import RunCommand
from evals.models import Kind
from evals.planning import RECENT_TICKETS, Options, plan_run
from evals.suite import default_folder


class Command(RunCommand):
    help = "Show what a policy version, prompt or model would change. Nothing live is touched."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("candidate", nargs="?", default="", help="A version that is not live yet: returns@3.")
        add("--tickets", dest="recent_tickets", type=int, default=RECENT_TICKETS, metavar="N")
        add("--against-quote", action="store_true", help="Compare with drafting without a model.")
        add("--yes", action="store_true", help="Accept the estimated cost.")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["suite"] or default_folder()
        chosen = {name: options[name] for name in Options.__annotations__ if name in options}
        try:
            plan = plan_run(actor=system_user(), kind=Kind.REPLAY, folder=folder, **chosen)
        except NotFound:
            raise CommandError(f"There is no policy version {options['candidate']}.") from None
        if options["against_quote"] and not plan.calls:
            self.stderr.write("No model is set, so both sides quote. Set SIGNOFF_MODEL_PROVIDER.")
        if plan.calls and not options["yes"]:
            raise CommandError(f"{plan.estimate} Add --yes to go ahead.")
        rows = list(self.perform(plan, folder, options).replayed.order_by("case_id"))
        if options["json"]:
            self.stdout.write(json.dumps(reports.replay_json(rows), ensure_ascii=False))
        else:
            self.stdout.write(reports.replay_text(rows))
        if failed := [row for row in rows if row.error]:
            raise CommandError(f"{len(failed)} could not be replayed. {failed[0].error}")
