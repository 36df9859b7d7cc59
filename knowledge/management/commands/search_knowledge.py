import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.access import Perm, access_team, system_user
from core.commands import ServiceCommand, json_lines
from knowledge.retrieval import Scope, retrieve


class Command(ServiceCommand):
    help = 'Search the policies. Rows of {"id", "query"} give {"id", "documents", "reliable"}.'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queries", required=True, metavar="FILE", help="JSON Lines, or -")
        parser.add_argument("--team", default="", help="also search what only this team may read")
        parser.add_argument("--product", default="")
        parser.add_argument("--region", default="")
        parser.add_argument("--explain", action="store_true", help="add passages and their scores")

    def handle(self, *args: Any, queries: str, team: str, **options: Any) -> None:
        team_id = access_team(system_user(), Perm.VIEW_KNOWLEDGE, team).pk if team else None
        scope = Scope(team_id, product=options["product"], region=options["region"])
        for row in _rows(queries):
            found = retrieve(row["query"], scope=scope)
            slugs = dict.fromkeys(each.document for each in found.passages or found.near_misses)
            answer = {"id": row.get("id"), "documents": list(slugs), "reliable": found.reliable}
            self.stdout.write(json.dumps(answer | (found.snapshot() if options["explain"] else {})))
            self.stdout.flush()


def _rows(name: str) -> list[dict[str, Any]]:
    rows = []
    for number, row in json_lines(Path(name)):
        if not isinstance(row, dict) or not isinstance(row.get("query"), str):
            raise CommandError(f'Line {number} has no "query" text.')
        rows.append(row)
    return rows
