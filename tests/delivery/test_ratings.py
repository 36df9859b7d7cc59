import io
import json
import re
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.test import Client
from django.utils import timezone

from audit.models import AuditEvent
from delivery import ratings
from delivery.models import Rating
from oversight.counting import count_amended_days
from oversight.report import read_report
from privacy.erasure import erase_customer
from privacy.export import export_customer
from tests.delivery.desk import approve, deliver, run_executor
from tests.support.desk import TicketClient, publish_returns
from tickets.models import Action, Message, Ticket

SITE = "https://help.shop.test"


@pytest.fixture
def rated(team, supervisor, settings):
    settings.PUBLIC_URL = SITE
    ratings.set_ratings(actor=supervisor, team_id=team.pk, enabled=True)


@pytest.fixture
def answer(sender, agent, postbox):
    """Answer a new mail, and return the path of the rating link in what left."""

    def answer(language="en", **plan):
        ticket = deliver(sender).ticket
        Ticket.objects.filter(pk=ticket.pk).update(language=language)
        approve(agent, ticket, **plan)
        run_executor()
        return link_in(postbox.mails[-1])

    return answer


def link_in(mail, part="plain"):
    found = re.search(rf'{SITE}(/rate/[^\s"]+)', mail.get_body([part]).get_content())
    return found and found[1]


def test_ratings_are_off_until_turned_on_with_an_address_that_customers_reach(
    answer, api, supervisor, team, settings
):
    lead, url = api(supervisor), f"/api/v1/teams/{team.slug}/ratings/"
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    assert lead.post(url, {"enabled": True}).json()["code"] == "NO_PUBLIC_URL"
    settings.PUBLIC_URL = SITE
    assert (lead.get(url).json(), answer()) == ({"enabled": False}, None)
    lead.post(url, {"enabled": True})
    assert answer()
    lead.post(url, {"enabled": False})
    assert answer() is None


def test_only_a_pressed_button_rates_and_the_last_one_stands(
    rated, answer, postbox, api, supervisor
):
    link, customer = answer(), Client(enforce_csrf_checks=True)
    assert link_in(postbox.mails[0], "html") == link
    reply = Action.objects.get()
    assert reply.text == Message.objects.get(author="agent").body == "It left on Monday."
    events = AuditEvent.objects.count()
    page = customer.get(f"{link}?score=good")
    assert page.status_code == customer.head(link).status_code == 200
    assert customer.post(link, {"score": "superb"}).status_code == 400
    assert (Rating.objects.get().score, AuditEvent.objects.count()) == ("", events)
    for private in ("ada@", reply.ticket.subject, reply.ticket.reference, reply.pk.hex):
        assert private.lower() not in (page.text + link).lower()

    read_report(actor=supervisor)
    for score in ("good", "good", "bad"):
        assert "Thank you" in customer.post(link, {"score": score}).text
    assert AuditEvent.objects.filter(name="reply.rated").count() == 2
    assert customer.get(link).text == page.text
    count_amended_days(timezone.now() - timedelta(hours=1))
    lead = api(supervisor)
    counted = {"origin": "hand_written", "asked": 1, "good": 0, "bad": 1}
    assert counted in lead.get("/api/v1/report/").json()["ratings"]
    assert lead.get("/api/v1/ratings/").json()["results"][0]["ticket_id"] == str(reply.ticket_id)


def test_the_mail_and_the_page_are_in_the_customers_language(rated, answer, postbox, client):
    link = answer("zh-hans")
    assert "评价" in postbox.mails[0].get_body(["plain"]).get_content()
    assert "不满意" in client.get(link, headers={"Accept-Language": "en"}).text


def test_only_the_completing_reply_to_the_customer_alone_asks(
    rated, answer, sender, agent, postbox
):
    assert answer(keep_open=True) is None
    assert answer(cc=["kim@example.org"]) is None
    ticket = deliver(sender).ticket
    approve(agent, ticket, keep_open=True), approve(agent, ticket)
    run_executor()
    assert [bool(link_in(mail)) for mail in postbox.mails[2:]] == [False, True]
    last = Rating.objects.get().reply
    last.kind = Action.Kind.SIDE_MAIL
    assert not ratings._should_ask(last)


def test_forged_expired_overused_and_erased_links_look_alike(rated, answer, client, admin):
    expired, overused, erased = answer(), answer(), answer()
    first, second, third = Rating.objects.order_by("pk")
    Rating.objects.filter(pk=first.pk).update(asked_at=timezone.now() - timedelta(31))
    Rating.objects.filter(pk=second.pk).update(times_rated=ratings.MAX_TIMES_RATED)
    dead = [expired, overused, f"/rate/{third.key.hex}.forged/", "/rate/链接/"]
    pages = [client.post(link, {"score": "good"}) for link in dead]
    client.post(erased, {"score": "bad"})
    export_customer(actor=admin, email="ada@example.com", into=(archive := io.BytesIO()))
    exported = json.loads(ZipFile(archive).read(f"tickets/{third.reply.ticket_id}.json"))
    assert [each["score"] for each in exported["ratings"]] == ["bad"]
    assert not Rating.objects.filter(score="good").exists()

    erase_customer(actor=admin, email="ada@example.com")
    assert not Rating.objects.exists()
    pages.append(client.get(erased))
    assert {(page.status_code, page.text) for page in pages} == {(404, pages[0].text)}


def test_a_rating_knows_who_wrote_the_reply(rated, sender, api, agent, work, model_server):
    publish_returns()
    for fields in ({}, {"final_reply": "Other words"}):
        ticket = TicketClient.file(api(agent))
        work()
        ticket.decide(**fields)
    run_executor()
    given = list(Rating.objects.order_by("pk"))
    assert [each.origin for each in given] == ["unchanged", "edited"]
    given[0].reply.approved_by = None
    assert ratings._origin(given[0].reply) == "auto_sent"
