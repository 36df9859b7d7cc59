"""Every role against every route in the URL table. access_matrix.txt holds the right answers.

A new route fails here until it has a line in that file.
"""

import re
from pathlib import Path
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from accounts.access import system_user
from accounts.tokens import create_token
from audit.models import AuditEvent
from evals.learning import learn_case
from evals.models import EvalRun
from intake.history.models import Import
from intake.inbound import receive_mail
from integrations.models import Connector, Mailbox, StoreLink, Subscription
from knowledge.gaps import record_gap
from shop.orders import store_named
from tests.support.desk import QUESTION, TicketClient, publish_returns
from tickets.models import Attachment, BlockedSender, RiskRule, Rule, SavedView, Ticket
from workbench.models import SavedReply

ROLES = ["agent", "supervisor", "editor", "auditor", "integration", "outsider", "admin"]
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
MATRIX = Path(__file__).with_name("access_matrix.txt")
# Said by a customer of the first team, and by a policy that only that team may read.
SAID, POLICY = "xyzzy", "plugh"
FORGED = {"role": "admin", "is_superuser": True, "actor": 1, "user_id": 1}
FORGED_HEADERS = {"X-Role": "admin", "X-User-Id": "1", "Remote-User": "admin@shop.test"}
READS = ("read", "listed", "downloaded", "searched")
NUMBERED = ("view_id", "reply_id", "block_id", "user_id", "rule_id")
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        elif route.startswith("admin/"):
            # Each model's list and form stand for the admin's other pages about it.
            if re.fullmatch(r"admin/(\w+/\w+/(add/)?)?", route) and "password" not in route:
                yield route
        elif not re.match(r"\^?accounts/|language/|api/v1/schema/", route):
            yield route


@pytest.fixture
def ids(api, team, agent, supervisor, work):
    """One of everything, all the first team's."""
    publish_returns(f"You may return any item within 30 days. {POLICY}.", teams=[team])
    mailbox = Mailbox.objects.create(team=team, address="support@shop.test")
    headers = f"To: {mailbox.address}\nSubject: {SAID}\n"
    for sender in (f"From: {SAID}@customer.test\n", ""):
        raw = f"{sender}{headers}\n{QUESTION} {SAID}".encode()
        receive_mail(actor=system_user(), mailbox=mailbox, raw=raw)
    work()
    ticket = Ticket.objects.get()
    desk = TicketClient(api(agent), ticket.pk)
    desk.decide("REJECTED", reason=SAID)
    attachment = Attachment(ticket=ticket, name=SAID, size=0)
    attachment.file.save("empty", ContentFile(b""))
    Connector.objects.create(pk=mailbox.pk, kind="webhook", actions=[], enabled=False)
    Subscription.objects.create(pk=mailbox.pk, enabled=False)
    StoreLink.objects.create(pk=mailbox.pk, kind="shopify", store=store_named("default"))
    rule = Rule.objects.create(team=team, name=POLICY, tags=[POLICY])
    gate = {"kind": "gate", "status": "FINISHED", "team_ids": [team.pk]}
    return {
        "ticket_id": ticket.pk,
        "customer_id": ticket.customer_id,
        "action_id": desk.reply(keep_open=True).json()["id"],
        "attachment_id": attachment.pk,
        "message_id": ticket.messages.get().pk,
        "mail_id": mailbox.mails.get(status="SET_ASIDE").pk,
        "import_id": Import.objects.create(mailbox=mailbox, started_by=system_user()).pk,
        "address": mailbox.address,
        "pk": mailbox.pk,
        "team": team.slug,
        "slug": "returns",
        "token": "forged",
        "number": 1,
        "topic": record_gap(question=f"Is {SAID} ok?", team_id=team.pk, ticket_id=uuid4()).topic,
        "run_id": EvalRun.objects.create(requested_by=supervisor, **gate).pk,
        "case_id": learn_case(actor=supervisor, ticket_id=ticket.pk).case_id,
        "rule_id": RiskRule.objects.create(pk=rule.pk, team=team, phrase=POLICY).pk,
        "block_id": BlockedSender.objects.create(team=team, sender=f"@{SAID}.test").pk,
        "user_id": agent.pk,
        "view_id": SavedView.objects.create(
            owner=supervisor, team=team, name=POLICY, view="open"
        ).pk,
        "reply_id": SavedReply.objects.create(team=team, title=POLICY, body=POLICY).pk,
    }


def call(client, method, route, ids, fields=None):
    """The answer, and the names of what it changed. It is rolled back afterwards."""
    path = "/" + PARAMETER.sub(lambda found: str(ids[found[1]]), route)
    body = {"data": FORGED} if method == "POST" else {}
    if route.startswith("api/") and method != "GET":
        body = {"data": fields or {}, "content_type": "application/json"}
    with transaction.atomic():
        last = AuditEvent.objects.latest("pk").pk
        answer = getattr(client, method.lower())(path, headers=FORGED_HEADERS, **body)
        names = AuditEvent.objects.filter(pk__gt=last, allowed=True).values_list("name", flat=True)
        changes = [name for name in names if not name.endswith(READS)]
        transaction.set_rollback(True)
    return answer, changes


def verdict(answer):
    assert answer.status_code < 500
    if answer.status_code == 302 and "login/" in answer.url:
        return "login"
    return str(answer.status_code) if answer.status_code in (401, 403, 404, 405) else "yes"


def signed_in(user, *, token):
    if token:
        return Client(headers={"Authorization": f"Bearer {create_token(actor=user, user=user)}"})
    client = Client()
    client.force_login(user)
    return client


def test_each_role_gets_what_the_matrix_says(ids, request):
    people = {role: request.getfixturevalue(role) for role in ROLES}
    clients = {
        token: {role: signed_in(user, token=token) for role, user in people.items()}
        for token in (True, False)
    }
    found = []
    for route in routes():
        rest = route.startswith("api/")
        for method in METHODS if rest else METHODS[:2]:
            if verdict(call(clients[rest]["admin"], method, route, ids)[0]) == "405":
                continue
            verdicts = [verdict(call(Client(), method, route, ids)[0])]
            for role, client in clients[rest].items():
                answer, changes = call(client, method, route, ids)
                where, text = (role, method, route), answer.getvalue().decode(errors="replace")
                verdicts.append(verdict(answer))
                assert not (changes and (verdicts[-1] != "yes" or role == "auditor")), where
                assert not (role == "outsider" and (SAID in text or POLICY in text)), where
                assert not (role == "editor" and "gaps" not in route and SAID in text), where
            found.append([*verdicts, method, f"/{route}"])

    lines = MATRIX.read_text().splitlines()
    expected = [line.split() for line in lines if line and not line.startswith("#")]
    assert [row for row in found if row not in expected] == []
    assert [row for row in expected if row not in found] == []


def test_a_hidden_object_answers_exactly_like_a_missing_one(ids, outsider):
    missing = ids | {name: uuid4() for name in ids if name.endswith("_id") and name not in NUMBERED}
    missing |= {"slug": "nothing", "address": "no@shop.test", "team": "none"}
    clients = {token: signed_in(outsider, token=token) for token in (True, False)}

    def seen(*arguments):
        answer, _changes = call(*arguments)
        text = re.sub(r"[\w-]{32,}|nothing|returns", "", answer.getvalue().decode())
        return answer.status_code, text

    for route in filter(PARAMETER.search, routes()):
        client = clients[route.startswith("api/")]
        for method in METHODS[:2]:
            assert seen(client, method, route, ids) == seen(client, method, route, missing), route


def test_no_call_acts_on_a_body_with_a_field_that_it_does_not_know(ids, admin):
    client, accepted = signed_in(admin, token=True), []
    for route in (
        each for each in routes() if each.startswith("api/") and "inbound-mail" not in each
    ):
        for method in ("POST", "PUT", "PATCH"):
            answer, changes = call(client, method, route, ids, {"bcc": "kim@customer.test"})
            named = answer.status_code == 400 and answer.json().get("field", "").endswith("bcc")
            if changes or not (named or answer.status_code in (404, 405, 415)):
                accepted.append((method, route, answer.status_code))
    assert accepted == []
