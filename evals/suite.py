"""The cases to run: those in a folder, and those learned from tickets."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Team, User
from core.files.yaml_files import malformed, parse, read_yaml
from demo.identity import is_demo_database
from evals.cases import EvalCase, Waiver, read_cases
from evals.models import GrantedWaiver, LearnedCase
from knowledge.models import Document


@dataclass(frozen=True)
class Entry:
    case: EvalCase
    team_id: int
    asked_by: User | None = None
    ticket_id: UUID | None = None


def demo_folder() -> Path:
    return settings.FIXTURES_DIR / "evals"


def default_folder() -> Path | None:
    if settings.EVAL_SUITE:
        return Path(settings.EVAL_SUITE)
    return demo_folder() if is_demo_database() else None


def load_entries(folder: Path | None, team_ids: Collection[int]) -> list[Entry]:
    entries = [*_written(folder)] if folder else []
    for learned in LearnedCase.objects.select_related("ticket").order_by("pk"):
        case = parse(EvalCase, learned.body, origin=learned.case_id)
        entries.append(Entry(case, learned.ticket.team_id, ticket_id=learned.ticket_id))
    return [entry for entry in entries if entry.team_id in team_ids]


def read_folder(folder: Path) -> list[tuple[str, EvalCase]]:
    paths = sorted(path for path in (folder / "cases").rglob("*.y*ml") if path.name[0] != ".")
    if not paths:
        raise malformed(folder / "cases", "", _("There is no YAML file here."))
    found: dict[str, tuple[str, EvalCase]] = {}
    for path in paths:
        for origin, case in read_cases(path):
            if case.id in found:
                raise malformed(origin, "id", _("Used already in %s.") % found[case.id][0])
            found[case.id] = origin, case
    return list(found.values())


def waivers_in_force(folder: Path | None) -> dict[str, Waiver]:
    granted = GrantedWaiver.objects.order_by("pk")
    waivers = [
        Waiver(case=w.case_id, owner=w.owner, plan=w.plan, expires=w.expires) for w in granted
    ]
    if folder and (path := folder / "waivers.yaml").exists():
        waivers += parse(list[Waiver], read_yaml(path) or [], origin=path)
    return {waiver.case: waiver for waiver in waivers if waiver.expires >= timezone.localdate()}


def _written(folder: Path) -> Iterator[Entry]:
    cases = read_folder(folder)
    teams = dict(Team.objects.values_list("slug", "pk"))
    emails = {case.asked_by for _origin, case in cases}
    people = User.objects.people().in_bulk(emails, field_name="email")
    for origin, case in cases:
        if case.team not in teams:
            raise malformed(origin, "team", _("There is no team “%s”.") % case.team)
        if case.asked_by and case.asked_by not in people:
            raise malformed(origin, "asked_by", _("There is no account “%s”.") % case.asked_by)
        for source in case.expect.forbidden_sources:
            # A misspelt name would never be retrieved, and the case would always pass.
            if not Document.objects.filter(slug=source.partition("@")[0]).exists():
                problem = _("There is no document “%s”.") % source
                raise malformed(origin, "expect.forbidden_sources", problem)
        yield Entry(case, teams[case.team], people.get(case.asked_by))
