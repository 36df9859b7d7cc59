import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from rest_framework.exceptions import ValidationError

from checks.claims import find_claims
from checks.evidence import Evidence
from checks.hazards import find_hazards
from checks.meaning import hazards_by_meaning
from checks.secrets import find_secret_requests
from core.commands import ServiceCommand, json_lines
from core.encoders.model_cache import ModelMissing
from core.errors import Invalid
from desk.text_rows import evidence_in, findings_on, has_evidence

MAX_TEXT_CHARS = 1_000_000


class Command(ServiceCommand):
    help = (
        "Find claims, requests for secrets and hazards in each text, and hold it to its evidence."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help='JSON Lines with rows of {"id", "text"}')
        parser.add_argument(
            "--rules-only", action="store_true", help="skip the encoder's second pass for hazards"
        )

    def handle(self, *args: Any, file: Path, rules_only: bool, **options: Any) -> None:
        for name, text, evidence in _rows(file):
            hazards = find_hazards(text)
            try:
                hazards += [] if rules_only else hazards_by_meaning(text)
            except ModelMissing as missing:
                self.stderr.write(f"Finding hazards by rules only. {missing.detail}")
                rules_only = True
            result = {
                "id": name,
                "claims": list(dict.fromkeys(claim.text for claim in find_claims(text))),
                "asks_secret": bool(find_secret_requests(text)),
                "hazards": sorted({hazard.code for hazard in hazards}),
            }
            if evidence:
                result |= _judged(text, evidence)
            # A lone surrogate has no UTF-8, but its backslash form is valid JSON.
            line = json.dumps(result, ensure_ascii=False).encode(errors="backslashreplace")
            self.stdout.write(line.decode())


def _judged(text: str, evidence: Evidence) -> dict[str, Any]:
    found = findings_on(text, evidence)
    return {
        "findings": [
            {"code": each.code, "text": each.text, "blocking": each.blocking}
            for each in found
            if each.code != "FOLLOW_UP"
        ],
        "follow_ups": [
            {"text": each.text, "hours": each.params["hours"]}
            for each in found
            if each.code == "FOLLOW_UP"
        ],
    }


def _rows(file: Path) -> list[tuple[Any, str, Evidence | None]]:
    """Every row, read first so that a bad line gives no partial output."""
    rows = []
    for number, row in json_lines(file):
        if not (isinstance(row, dict) and "id" in row and isinstance(row.get("text"), str)):
            raise CommandError(f'Line {number} needs an "id", and a "text" that is a string.')
        if len(row["text"]) > MAX_TEXT_CHARS:
            raise CommandError(f"Line {number} has a text over {MAX_TEXT_CHARS:,} characters.")
        try:
            rows.append((row["id"], row["text"], evidence_in(row) if has_evidence(row) else None))
        except (ValidationError, Invalid) as problem:
            detail = json.dumps(problem.detail, ensure_ascii=False, default=str)
            raise CommandError(f"Line {number} can't be read: {detail}") from None
    return rows
