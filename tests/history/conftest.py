import json
from io import StringIO

import pytest
from django.core.management import call_command

from intake.management.commands import import_tickets
from tests.delivery.conftest import mailbox  # noqa: F401
from tests.delivery.letters import SUPPORT
from tests.fakes.helpdesks import SECRET, Freshdesk, Zendesk
from tests.fakes.shop_systems import serving


class Run:
    """The command, as its user sees it."""

    def __init__(self, *args):
        out, err = StringIO(), StringIO()
        args = [*map(str, args), "--mailbox", SUPPORT, "--json"]
        call_command("import_tickets", *args, stdout=out, stderr=err)
        self.rows = [json.loads(line) for line in out.getvalue().splitlines()]
        self.said = err.getvalue()
        self.new = [row["new"] for row in self.rows]


@pytest.fixture
def run(mailbox):  # noqa: F811
    return Run


def story(ticket):
    """Who said what, in order."""
    said = [(each.created_at, each.author, each.body) for each in ticket.messages.all()]
    said += [(each.created_at, "note", each.body) for each in ticket.notes.all()]
    return [each[1:] for each in sorted(said)]


def _served(fake, monkeypatch):
    monkeypatch.setenv("SIGNOFF_IMPORT_SECRET", SECRET)
    monkeypatch.setattr(import_tickets, "sleep", fake.pause)
    with serving(fake):
        yield fake


@pytest.fixture
def zendesk(monkeypatch):
    yield from _served(Zendesk(), monkeypatch)


@pytest.fixture
def freshdesk(monkeypatch):
    yield from _served(Freshdesk(), monkeypatch)
