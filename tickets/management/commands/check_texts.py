import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from tickets.rules.claims import find_claims
from tickets.rules.hazards import find_hazards
from tickets.rules.secrets import find_secret_requests


class Command(BaseCommand):
    help = "Find completion claims, requests for secrets and hazards in a JSON Lines file."
    requires_system_checks = []
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help='rows of {"id", "text"}')

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        for number, line in enumerate(file.read_text("utf-8-sig").split("\n"), start=1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                name, text = row["id"], row["text"]
            except (ValueError, KeyError, TypeError) as error:
                raise CommandError(f"Line {number} needs an id and a text.") from error
            result = {
                "id": name,
                "claims": [claim.text for claim in find_claims(text)],
                "asks_secret": bool(find_secret_requests(text)),
                "hazards": sorted({hazard.code for hazard in find_hazards(text)}),
            }
            self.stdout.write(json.dumps(result, ensure_ascii=False))
