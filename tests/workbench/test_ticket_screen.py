from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ai_runs.models import AIRun, DraftOpening
from desk import actions
from desk.attachments import MAX_REPLY_FILE_BYTES
from desk.signatures import signature_for
from desk.working import add_note, share_ticket
from knowledge.documents import disable_document
from tests.conftest import make_order, make_ticket, make_user
from tests.support.desk import REFUNDED, claim
from tests.workbench.screen import Screen, client_of, soup
from tests.workbench.shop import DRAFT, REFUND, answer, url_of
from tickets.inbox import Inbox
from tickets.models import Message
from workbench.erasure import erase_tickets
from workbench.inbox.selection import GLANCE
from workbench.models import Presence, TypedText
from workbench.ticket.composer import Composer
from workbench.ticket.dialogs import DIALOGS
from workbench.ticket.explanations import RUNS
from workbench.ticket.marking import Mark, marked, quoted_passage
from workbench.ticket.urls import COMMANDS


def test_the_queries_do_not_grow_with_the_thread(agent, drafted, django_assert_num_queries):
    ticket, client = drafted(), client_of(agent)
    for number in range(5):
        add_note(actor=agent, ticket_id=ticket.pk, body="Hello")
        make_order(f"B{number}")
    signature_for(agent, ticket)  # Read once, then kept with their grants.
    with django_assert_num_queries(14):
        assert client.get(url_of(ticket)).status_code == 200


def test_only_a_reviewer_starts_the_clock_or_shows_as_present(agent, auditor, drafted):
    ticket = drafted()
    for user in (auditor, agent):
        assert Screen(user, ticket).post("pulse").status_code == 200
    assert DraftOpening.objects.get().user == Presence.objects.get().user == agent


def test_every_command_and_dialog_is_closed_to_readers_and_strangers(auditor, outsider, ticket):
    for user, status in ((auditor, 403), (outsider, 404)):
        client = client_of(user)
        for name in ["check", *(command.__name__ for command in COMMANDS)]:
            assert client.post(f"{url_of(ticket)}{name}/").status_code == status, name
        for name in DIALOGS:
            assert client.get(f"{url_of(ticket)}dialogs/{name}/").status_code == status, name
    for name in ("pulse", "refresh"):
        assert client.post(f"{url_of(ticket)}{name}/").status_code == 404


@pytest.mark.parametrize("junk", ["", "a\x00b", "9" * 30])
def test_junk_in_any_field_is_refused_or_harmless(supervisor, ticket, junk):
    screen = Screen(supervisor, ticket)
    own = "reason draft assignee category team email action_id kind reference fact_order"
    for name in DIALOGS.keys() - {"complete", "retry", "settle"}:  # They need an action.
        assert screen.client.get(f"{screen.url}dialogs/{name}/").status_code == 200
    for command in COMMANDS:
        assert screen.post(command.__name__, **dict.fromkeys(own.split(), junk)).status_code < 500
    for field in ("expected_version", "seen_at", "run", "action", "files", "body", "amount"):
        for command in ("check", "confirm"):
            assert screen.post(command, **{"action": "refund", field: junk}).status_code < 500
    screen.reload()


def test_a_shared_ticket_shows_no_other_order_or_ticket(agent, outsider, team):
    make_order("A1023"), make_order("B2000")
    make_ticket(team, subject="Private matter")
    ticket = make_ticket(team, "Where is A1023?")
    share_ticket(actor=agent, ticket_id=ticket.pk, email=outsider.email)

    own, shared = Screen(agent, ticket).text("#details"), Screen(outsider, ticket).text("#details")

    assert "B2000" in own and "Private matter" in own
    assert "A1023" in shared and "B2000" not in shared and "Private matter" not in shared


def test_a_second_look_holds_only_for_the_proposal_that_was_shown(agent, drafted):
    ticket = drafted(**REFUND)
    screen = Screen(agent, ticket)
    screen.post("refresh", body="We are sorry about this.")  # It names no sum.
    token = soup(screen.post("confirm", amount="10")).select_one("[name=looked_at]")["value"]

    again = screen.post("confirm", amount="49", looked_at=token)
    assert "$49.00" in soup(again).select_one(".stat").text and not ticket.actions.exists()

    assert "HX-Redirect" in screen.post("confirm", amount="10", looked_at=token)
    assert ticket.actions.get(kind="refund").amount == 1000


def test_a_false_claim_is_refused_before_the_second_look(agent, drafted):
    screen = Screen(agent, drafted(**REFUND))
    assert screen.post("confirm", amount="10", body=REFUNDED).status_code == 400
    assert "another amount" in screen.text("#refusal")


def test_a_reader_from_another_team_sees_no_policy_text(agent, outsider, drafted):
    ticket = drafted()
    share_ticket(actor=agent, ticket_id=ticket.pk, email=outsider.email)
    assert "full refund" in Screen(agent, ticket).text(".source")
    assert "full refund" not in Screen(outsider, ticket).text("#screen")


def test_picking_a_refund_fills_in_the_order_and_what_is_left(agent, ticket):
    make_order()
    screen = Screen(agent, ticket)
    screen.post("refresh", action="refund")
    assert screen.text("#confirm-label") == "Refund $49.00 on A1023, then send"


def test_the_amount_limit_is_named_before_confirming(agent, ticket):
    make_order(total="500.00")
    answer = Screen(agent, ticket).post("check", action="refund", order="A1023", amount="300")
    assert "You may approve up to $100.00" in soup(answer).select_one("#findings").text


def test_typed_text_is_private_and_goes_when_sent_or_erased(agent, supervisor, drafted):
    ticket = drafted()
    mine, theirs = Screen(agent, ticket), Screen(supervisor, ticket)
    mine.post("check")
    assert not TypedText.objects.exists()  # An untouched draft is not typed text.
    mine.post("check", body="Mine\r\nalone")
    assert mine.reload().fields["body"] == "Mine\nalone"
    assert theirs.reload().fields["body"] == DRAFT

    mine.post("confirm")
    mine.post("check")  # A save that the confirmation overtook.
    assert not TypedText.objects.exists()

    theirs.post("check", note="About this customer")
    erase_tickets([ticket.pk])
    assert not TypedText.objects.exists()


def test_two_tabs_each_save_only_what_they_changed(agent, drafted):
    ticket = drafted()
    first, second = Screen(agent, ticket), Screen(agent, ticket)
    first.post("refresh", body="Mine")
    stale = Screen(agent, ticket)
    first.post("refresh", body="Mine, finished")
    second.post("refresh", note="Ring back")
    stale.post("refresh")

    kept = Screen(agent, ticket).fields
    assert (kept["body"], kept["note"]) == ("Mine, finished", "Ring back")
    second.post("refresh", note="")
    assert TypedText.objects.get().values.get("note") is None


def test_a_draft_is_replaced_only_for_the_person_who_asked(
    agent, supervisor, drafted, model_server, work
):
    ticket = drafted()
    mine, theirs = Screen(agent, ticket), Screen(supervisor, ticket)
    model_server.script(answer(draft_reply="Another."))
    theirs.post("redraft")
    mine.post("refresh")  # While it is being drafted.
    work()
    for screen in (mine, theirs):
        screen.post("refresh")

    assert (mine.fields["body"], theirs.fields["body"]) == (DRAFT, "Another.")
    assert mine.post("confirm").status_code == mine.post("confirm").status_code == 409
    mine.post("refresh", own_text="yes")
    assert "HX-Redirect" in mine.post("confirm")
    assert ticket.actions.get().payload["body"] == DRAFT


@pytest.mark.parametrize("extra", [{"keep_open": "on"}, {"files": uuid4()}, {"body": "Mine"}])
def test_the_assistant_sends_nothing_while_the_composer_holds_more(agent, drafted, extra):
    ticket = drafted()
    screen = Screen(agent, ticket)
    said = {"text": "confirm send", "shown_version": ticket.version, "run_id": ticket.active_run_id}
    assert "the composer has" in screen.post("assistant", **said | extra).text
    assert not ticket.actions.exists()


def test_a_question_leaves_the_ticket_open_but_the_next_draft_does_not(drafted):
    question, reply = AIRun.objects.get(ticket=drafted()), AIRun.objects.get(ticket=drafted())
    question.suggestion["kind"] = "question"

    asking = Composer().starting_from(question)
    assert asking.keep_open
    assert not asking.starting_from(reply).keep_open
    assert Composer(keep_open=True).starting_from(reply).keep_open


def test_text_from_a_withdrawn_draft_is_not_sent_unawares(agent, admin, drafted, work):
    ticket = drafted()
    screen = Screen(agent, ticket)
    screen.post("check", body=f"Hello. {DRAFT}")
    disable_document(actor=admin, slug="returns", reason="Out of date")
    work()

    assert "no longer stands" in screen.reload().text("#composer")
    assert screen.post("confirm").status_code == 409
    assert screen.post("confirm").status_code == 409
    screen.post("refresh", own_text="yes")
    assert screen.post("confirm").status_code == 409
    assert "HX-Redirect" in screen.post("confirm", body=DRAFT.replace("30", "14"))


def test_a_note_does_not_hide_someone_elses_change(agent, supervisor, ticket):
    screen = Screen(agent, ticket)
    Screen(supervisor, ticket).post("triage", priority="urgent")
    screen.post("note", note="Hello")
    assert "Supervisor changed the category or priority" in screen.text("#changes")
    assert screen.post("confirm", body="Hello").status_code == 409


def test_the_pulse_reports_changes_but_not_reading(agent, supervisor, ticket):
    screen = Screen(agent, ticket)
    stamp = screen.page.select_one("#screen")["data-stamp"]
    other = Screen(supervisor, ticket)
    assert "HX-Trigger" not in screen.post("pulse", stamp=stamp)
    other.post("note", note="Hello")
    assert screen.post("pulse", stamp=stamp)["HX-Trigger"] == "ticket-changed"


def test_the_next_ticket_is_one_that_nobody_has_open_and_i_may_decide(agent, team):
    bodies = ["Hi", "Hi", "Hi", "The battery caught fire and burned my hand."]
    free, current, taken, _hazard = (make_ticket(team, body) for body in bodies)
    Screen(make_user("sam", team, "agent"), taken).post("pulse")
    screen = Screen(agent, current, "?view=open")
    assert screen.client.get(f"{screen.url}next/?view=open").url == f"{url_of(taken)}?view=open"

    assert screen.post("confirm", body="Hello")["HX-Redirect"] == f"{url_of(free)}?view=open"


def test_the_next_ticket_follows_this_one_however_deep_in_the_list(agent, team):
    tickets = [make_ticket(team, "Hi") for _ in range(GLANCE + 3)]
    for place in (GLANCE + 1, GLANCE - 1, 0):
        answer = Screen(agent, tickets[place], "?view=open").post("confirm", body="Hello")
        assert answer["HX-Redirect"] == f"{url_of(tickets[place + 1])}?view=open"


def test_every_run_without_a_draft_says_what_to_do(agent, ticket):
    screen = Screen(agent, ticket)
    for code, (happened, advice) in RUNS.items():
        AIRun.objects.update(status="FAILED", error_code=code)
        shown = screen.reload().text("#explanation")
        assert str(happened) in shown and str(advice) in shown
        assert screen.page.select_one("#confirm")


def test_a_failed_draft_names_the_words_and_is_not_offered(agent, drafted):
    screen = Screen(agent, drafted(draft_reply=REFUNDED))
    assert "the record doesn't show it" in screen.text("#explanation")
    assert screen.fields["body"] == ""


def test_a_customers_password_gets_the_fixed_notice(agent, drafted):
    ticket = drafted(body="My password is hunter2!x, please log in and fix it.")
    assert Screen(agent, ticket).fields["body"] == ticket.runs.get().notice != ""


def test_a_supervisor_settles_and_retries_from_the_screen(supervisor, ticket):
    Screen(supervisor, ticket).post("confirm", body="Hello")
    reply = ticket.actions.get()
    actions.mark_unknown(claim(reply.pk), code="NO_ANSWER")
    screen = Screen(supervisor, ticket)
    assert screen.text("#delivery") == "Outcome unknown"

    screen.post("settle", action_id=reply.pk, outcome="failed", reason="Not in the sent folder.")
    assert screen.text("#delivery") == "Failed"
    screen.post("retry", action_id=reply.pk)
    assert screen.text("#delivery") == "Not sent yet"


def test_too_large_a_file_is_refused_and_the_text_stays(agent, ticket):
    screen = Screen(agent, ticket)
    upload = SimpleUploadedFile("big.bin", bytes(MAX_REPLY_FILE_BYTES + 1))
    assert screen.post("attach", body="See the file.", upload=upload).status_code == 413
    assert screen.fields["body"] == "See the file." and not ticket.attachments.exists()


def test_a_quote_is_marked_inside_a_passages_formatting():
    text = "Fees <b>\n\n- **Screen** is [here](/a)\n\n| Part | Fee |\n|---|---|\n| Case | $9 |"
    html = quoted_passage(text, (text[5:-6],))
    assert "Fees <mark>&lt;b&gt;</mark>" in html
    assert "<li><strong><mark>Screen</mark></strong>" in html and 'href="/a"' in html
    assert "<td><mark>Case</mark></td>" in html and "<td>$9</td>" in html


def test_overlapping_marks_keep_the_text_as_text():
    assert marked("<a> & b", [Mark(0, 5, "x"), Mark(4, 7, "y")]) == (
        '<mark class="x">&lt;a&gt; </mark><mark class="x y">&amp;</mark><mark class="y"> b</mark>'
    )


def test_a_long_thread_shows_its_end_until_the_rest_is_asked_for(agent, ticket):
    Message.objects.bulk_create(
        Message(ticket=ticket, author="customer", body=f"Again {n}") for n in range(80)
    )
    screen = Screen(agent, ticket)
    assert len(screen.page.select(".entry")) == 50
    assert "Again 79" in screen.text(".entry")
    screen.post("refresh", whole="yes")
    assert len(screen.page.select(".entry")) == 81


def test_the_reason_for_a_rejection_is_found_by_search(agent, drafted):
    ticket = drafted()
    Screen(agent, ticket).post("reject", reason="Mentions the zeppelin")
    assert [row["id"] for row in Inbox(agent).page("all", {"q": "zeppelin"}).rows] == [ticket.pk]
