from datetime import timedelta

import pytest
from django.db.models import F

from ai_runs import impact
from desk.approval import Plan, approve
from knowledge.models import Version
from tests.conftest import make_ticket
from tests.support.knowledge import publish
from tickets.models import Action
from workbench.knowledge import reading

IMPACT = "/api/v1/documents/returns/versions/1/impact/"


def reply(agent, team, version, subject, status="SUCCEEDED"):
    ticket = make_ticket(team, subject=subject)
    action = approve(agent, ticket, Plan(body="You have 30 days."), source_ids=[version.pk])
    Action.objects.filter(pk=action.pk).update(status=status)


@pytest.fixture
def replies(agent, team, outsider, other_team):
    first = publish("returns", "Returns", "30 days.")
    reply(agent, team, first, "Sent")
    reply(agent, team, first, "Perhaps sent", "UNKNOWN")
    reply(agent, team, first, "Stopped", "CANCELLED")
    reply(outsider, other_team, first, "Theirs")
    reply(agent, team, publish("returns", "Returns", "14 days."), "Newer")


@pytest.mark.parametrize("few", [1, impact.FEW])
def test_impact_lists_sent_replies_of_visible_tickets_only(
    replies, api, agent, outsider, editor, few, monkeypatch
):
    monkeypatch.setattr(impact, "FEW", few)

    def subjects(user):
        return [row["subject"] for row in api(user).get(IMPACT).json()["results"]]

    assert subjects(agent) == ["Perhaps sent", "Sent"]
    assert subjects(outsider) == ["Theirs"]
    assert subjects(editor) == []


def test_the_page_counts_no_hidden_ticket(replies, client, outsider, django_assert_max_num_queries):
    client.force_login(outsider)
    with django_assert_max_num_queries(10):
        page = client.get("/knowledge/documents/returns/impact/?version=1").text
    assert "Theirs" in page and "1 reply in" in page and "Perhaps sent" not in page
    assert "relied on this version." not in page


def test_an_editor_sees_how_many_replies_relied_on_it_and_no_more(replies, client, editor):
    client.force_login(editor)
    page = client.get("/knowledge/documents/returns/impact/?version=1").text
    assert "3 sent replies relied" in page and "Theirs" not in page and "/tickets/" not in page


def test_a_long_list_is_paged_and_counted_only_so_far(replies, client, agent, monkeypatch):
    monkeypatch.setattr(reading, "PAGE_SIZE", 1)
    monkeypatch.setattr(reading, "MAX_COUNTED", 1)
    client.force_login(agent)
    address = "/knowledge/documents/returns/impact/?version=1"

    first = client.get(address)
    assert "Over 1 replies" in first.text and first.context["count"] == 2
    second = client.get(f"{address}&before={first.context['older'].hex}")
    pages = [[each.ticket.subject for each in page.context["page"]] for page in (first, second)]
    assert pages == [["Perhaps sent"], ["Sent"]] and second.context["older"] is None
    assert client.get(f"{address}&before=x").status_code == 400


def test_a_reply_from_a_clock_that_runs_ahead_is_still_listed(replies, api, agent):
    ended = Version.objects.filter(number=1)
    ended.update(disabled_at=F("disabled_at") - timedelta(minutes=30))
    assert len(api(agent).get(IMPACT).json()["results"]) == 2
