import pytest

from accounts import members
from accounts.access import system_user
from ai_runs.models import AIRun
from desk.filing import Incoming, receive_message
from intake.inbound import receive_mail
from integrations.models import Mailbox
from tests.conftest import CUSTOMER, make_order, make_ticket
from tests.delivery.letters import SUPPORT, file_part, letter, multipart, part
from tests.support.desk import REFUND, REFUNDED, TicketClient, perform, refusal
from tests.tickets.test_races import statuses
from tickets.models import Action, Ticket


@pytest.fixture
def desks(api, agent):
    return [TicketClient.file(api(agent), body) for body in ("First words", "Second words")]


@pytest.fixture
def send(team):
    mailbox = Mailbox.objects.create(team=team, address=SUPPORT)

    def deliver(*content, **headers):
        raw = letter(*content, **headers)
        return receive_mail(actor=system_user(), mailbox=mailbox, raw=raw).mail

    return deliver


def bodies(desk, part=""):
    return [each["body"] for each in desk.get(part)["messages"]]


def test_the_survivor_gets_the_thread_and_both_traces_stay_whole(desks):
    gone, kept = desks
    gone.post("notes", body="Rang her")
    gone.post("tags", tags=["parcel"])
    gone.post("triage", priority="high")

    merged = gone.post("merge", into=kept.id).json()

    assert (merged["status"], merged["merged_into"]) == ("COMPLETED", kept.id)
    survivor = kept.get()
    assert bodies(kept) == ["First words", "Second words"]
    assert [each["merged_from"] for each in survivor["messages"]] == [gone.id, None]
    assert [each["kind"] for each in survivor["notes"]] == ["note", "merge"]
    assert (survivor["tags"], survivor["priority"]) == (["parcel"], "high")
    assert bodies(gone, "trace/") == ["First words"]
    assert "ticket.merged" in [each["name"] for each in gone.get("trace/")["audit_events"]]
    assert "ticket.absorbed" in [each["name"] for each in kept.get("trace/")["audit_events"]]
    live = [run.ticket_id for run in AIRun.objects.all() if run.current_status == "QUEUED"]
    assert list(map(str, live)) == [kept.id]
    found = kept.client.get("/api/v1/tickets/?view=open&q=first").json()["results"]
    assert [each["id"] for each in found] == [kept.id]


def test_later_messages_follow_a_chain_of_merges(api, agent, desks):
    first, second = desks
    third = TicketClient.file(api(agent), "Third words")
    first.post("merge", into=second.id)
    second.post("merge", into=third.id)

    assert first.post("messages", body="More").json()["id"] == third.id
    assert bodies(third) == ["First words", "Second words", "Third words", "More"]
    assert first.get()["status"] == "COMPLETED"
    assert refusal(third.post("merge", into=first.id)) == (409, "ALREADY_MERGED")
    assert refusal(third.post("merge", into=third.id)) == (400, "SAME_TICKET")


def test_mail_and_files_reach_the_survivor(api, agent, send):
    content = multipart(part("See the photo"), file_part(b"pixels", "photo.pdf"))
    gone = TicketClient(api(agent), send(*content, message_id="<a@example.com>").ticket_id)
    kept = TicketClient(gone.client, send(subject="Other").ticket_id)
    gone.post("merge", into=kept.id)

    assert send("Any news?", in_reply_to="<a@example.com>").ticket_id == kept.id
    [file] = kept.get()["attachments"]
    assert kept.client.get(f"{kept.url}attachments/{file['id']}/").getvalue() == b"pixels"


def test_only_one_customers_tickets_that_the_person_works_on(api, agent, other_team, desks):
    stranger = TicketClient.file(api(agent), customer_email="kim@customer.test")
    hidden = make_ticket(other_team)
    assert refusal(desks[0].post("merge", into=stranger.id)) == (409, "OTHER_CUSTOMER")
    assert refusal(desks[0].post("merge", into=hidden.pk)) == (404, "NOT_FOUND")
    members.grant_role(actor=system_user(), user=agent, team=other_team, role="auditor")
    assert refusal(desks[0].post("merge", into=hidden.pk)) == (403, "FORBIDDEN")
    stale = desks[0].post("merge", into=desks[1].id, expected_version=0)
    assert refusal(stale) == (409, "STALE_VERSION")


def test_a_survivor_in_another_team_takes_the_message_unseen(desks, other_team, api, integration):
    gone, kept = desks
    gone.post("merge", into=kept.id)
    kept.post("move", team=other_team.slug)

    answer = gone.by(api(integration)).post("messages", body="More")

    assert answer.json()["id"] == gone.id
    assert "Second words" not in answer.content.decode()
    assert Ticket.objects.get(pk=kept.id).messages.last().body == "More"


def test_unverified_words_never_become_trusted(api, agent, team, desks):
    forged, twin = (
        TicketClient(api(agent), make_ticket(team, trust="failed").pk) for _ in range(2)
    )
    assert refusal(forged.post("merge", into=desks[0].id)) == (409, "UNVERIFIED_SENDER")
    assert refusal(desks[0].post("merge", into=forged.id)) == (409, "UNVERIFIED_SENDER")
    forged.post("merge", into=twin.id)
    assert twin.get()["unverified"]
    twin.post("vouch", reason="Rang them")

    new = Incoming(body="Send it to my new address", trust="failed")
    landed = receive_message(actor=system_user(), ticket_id=forged.id, new=new).ticket

    assert (landed.pk, landed.unverified, landed.merged_into) == (forged.id, True, None)


def test_mail_never_follows_a_survivor_that_went_to_another_customer(desks):
    gone, kept = desks
    gone.post("merge", into=kept.id)
    kept.post("customer", customer_email="kim@customer.test", reason="Hers")

    answer = gone.post("messages", body="More").json()

    assert (answer["id"], answer["merged_into"]) == (gone.id, None)
    assert (answer["customer_email"], answer["status"]) == (CUSTOMER, "IN_PROGRESS")


def test_a_hazard_and_a_handoff_go_with_the_merge(api, agent, desks):
    fire = TicketClient.file(api(agent), "The battery caught fire and there was smoke.")
    fire.post("merge", into=desks[0].id)
    assert (desks[0].get()["risk_flags"], desks[0].get()["priority"]) == (["safety"], "urgent")
    assert refusal(desks[0].post("close", reason="Done")) == (403, "SUPERVISOR_REQUIRED")

    handed = TicketClient.file(api(agent))
    handed.post("escalate", reason="Over my limit")
    desks[1].post("close", reason="Done")
    handed.post("merge", into=desks[1].id)
    assert desks[1].get()["status"] == "ESCALATED"


def test_an_approved_refund_is_neither_lost_nor_doubled(desks):
    make_order()
    paying, other = desks
    paying.reply(REFUNDED, **REFUND)
    assert refusal(paying.post("merge", into=other.id)) == (409, "ACTION_UNSETTLED")

    assert other.post("merge", into=paying.id).status_code == 200

    refund = Action.objects.get(kind="refund")
    assert refund.held
    assert paying.reply(REFUNDED, **REFUND).status_code >= 400
    assert paying.post(f"actions/{refund.pk}/release").status_code == 200
    for action in Action.objects.all():
        perform(action.pk)
    assert paying.actions() == [("refund", "SUCCEEDED"), ("reply", "SUCCEEDED")]


def test_a_merge_waits_for_a_reply_that_is_about_to_leave(desks):
    reply = desks[1].reply().json()["id"]
    assert refusal(desks[0].post("merge", into=desks[1].id)) == (409, "ACTION_UNSETTLED")
    perform(reply)
    assert desks[0].post("merge", into=desks[1].id).status_code == 200
    survivor = desks[1].get()
    assert (survivor["status"], survivor["waiting_on"]) == ("IN_PROGRESS", "us")
    assert survivor["asked_at"]


def test_reopening_ends_a_merge_and_merging_again_copies_nothing_twice(desks):
    gone, kept = desks
    gone.post("merge", into=kept.id)
    assert gone.post("reopen", reason="Another matter").json()["merged_into"] is None
    gone.post("messages", body="More")
    kept.post("merge", into=gone.id)
    assert bodies(gone) == ["First words", "Second words", "More"]


@pytest.mark.django_db(transaction=True)
def test_of_two_opposite_merges_one_wins(api, agent, desks):
    requests = [
        (api(agent), f"{gone.url}merge/", {"expected_version": 1, "into": kept.id})
        for gone, kept in (desks, desks[::-1])
    ]
    assert statuses(requests) == {200: 1, 409: 1}
    assert Ticket.objects.filter(merged_into=None).count() == 1
