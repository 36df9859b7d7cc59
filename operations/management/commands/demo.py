import subprocess

from django.core.management import CommandParser, call_command

from demo.identity import is_demo_database
from evals.rehearsal.demo import queue_demo_rehearsal
from operations.launcher import environment_for, python_command
from operations.management.commands import serve


class Command(serve.Command):
    help = "Run Signoff with the demo shop, on this machine only."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=serve.port_number, default=8000)

    def prepare(self, host: str) -> None:
        if is_demo_database():
            call_command("seed_demo")
        else:
            # Apart, since the first time loads the models, which this process would then keep.
            seeding = python_command("config", "seed_demo")
            if status := subprocess.run(seeding, env=environment_for("seed")).returncode:
                raise SystemExit(status)
        queue_demo_rehearsal()
        super().prepare(host)
