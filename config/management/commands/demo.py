from django.core.management import CommandParser, call_command

from config.management.commands import serve


class Command(serve.Command):
    help = "Run Signoff with the demo shop, on this machine only."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=serve.port_number, default=8000)

    def prepare(self, host: str) -> None:
        call_command("seed_demo")
        super().prepare(host)
