import pytest

from ai_runs.models import AIRun
from desk.drafting import case_for
from desk.retrying import retry_action
from shop.models import Contact
from tests.delivery.desk import approve, deliver, run_executor, state
from tests.delivery.letters import bounce, file_part, letter, multipart, part
from tests.support.desk import TicketClient, refusal
from tests.workbench.screen import Screen, soup
from tickets.facts import facts_for
from tickets.models import Action

DEPOT = "depot@carrier.example"
ASKING = {"to": DEPOT, "subject": "Parcel 1Z9", "body": "Where is it?"}


@pytest.fixture
def ticket(sender):
    content = multipart(part("My secret words."), file_part(b"pixels", "a.jpg", "image/jpeg"))
    return deliver(sender, letter(*content, message_id="<first@example.com>")).ticket


@pytest.fixture
def desk(api, agent, ticket):
    return TicketClient(api(agent), ticket.pk)


def ask(desk, **changes):
    return Action.objects.get(pk=desk.post("side-mails", **ASKING | changes).json()["id"])


def test_a_side_thread_and_the_customers_thread_share_nothing(desk, ticket, sender, agent, postbox):
    asked = ask(desk, attachment_ids=[str(ticket.attachments.get().pk)])
    assert desk.get()["waiting_on"] == "third_party"
    run_executor()
    [sent] = postbox.mails
    tag = asked.payload["thread"]
    assert (sent.recipients, sent["Subject"]) == ([DEPOT], f"Parcel 1Z9 [S-{tag}]")
    assert [each.get_content() for each in sent.iter_attachments()] == [b"pixels"]
    for private in ("secret", "example.com", ticket.reference):
        assert private not in sent.as_string()

    answer = {"from_": DEPOT, "message_id": "<lost@carrier.example>"}
    deliver(sender, body="We lost it.", in_reply_to=sent["Message-ID"], **answer)
    ticket.refresh_from_db()
    assert (ticket.waiting_on, ticket.woken_by) == ("us", "third_party")
    assert (ticket.thread_version, ticket.first_reply_at, ticket.participants) == (1, None, [])
    case = case_for(ticket, AIRun.objects.get())
    assert [each.text for each in case.thread] == ["My secret words."]
    assert facts_for(ticket).deeds == ()

    ask(desk, thread=tag, subject="Ignored", body="Please look again.")
    approve(agent, ticket)
    run_executor()
    _, again, reply = postbox.mails
    assert (again["Subject"], again["In-Reply-To"]) == (
        f"Re: {sent['Subject']}",
        answer["message_id"],
    )
    assert (reply.recipients, reply["References"]) == (["ada@example.com"], "<first@example.com>")

    late = deliver(sender, from_="no-reply@desk.example", subject=f"Case 7: {sent['Subject']}")
    assert (late.ticket, late.message.author, state(ticket)) == (ticket, "third_party", "OPEN")
    leaked = deliver(sender, in_reply_to=sent["Message-ID"]).message
    assert (leaked.author, leaked.side_thread) == ("customer", "")


@pytest.mark.parametrize(
    "address", ["ADA@example.com", "ada+x@example.com", '"ada"@example.com', "a.da@googlemail.com"]
)
def test_it_never_goes_to_the_customer(desk, ticket, address):
    Contact.objects.create(customer=ticket.customer, kind="email", value="ada@gmail.com")
    for change in ({"to": address}, {"cc": [address]}):
        assert refusal(desk.post("side-mails", **ASKING | change)) == (400, "CUSTOMER_ADDRESS")


def test_nor_to_an_address_that_became_theirs_after_the_approval(desk, ticket, postbox):
    asked = ask(desk)
    Contact.objects.create(customer=ticket.customer, kind="email", value=DEPOT)
    run_executor()
    assert (state(asked), postbox.mails) == ("CANCELLED CUSTOMER_ADDRESS", [])


def test_it_is_held_bounced_and_retried_like_any_action(desk, sender, supervisor, agent, postbox):
    asked = ask(desk)
    assert refusal(desk.post("side-mails", **ASKING, expected_version=1)) == (409, "STALE_VERSION")
    deliver(sender, body="Never mind.", in_reply_to="<first@example.com>")
    run_executor()
    assert postbox.mails == []
    assert f"Mail to {DEPOT}" in Screen(agent, asked.ticket).text(".held")
    desk.post(f"actions/{asked.pk}/release")
    run_executor()
    deliver(sender, bounce(postbox.mails[0]["Message-ID"]))
    assert state(asked) == "FAILED BOUNCED"
    retry_action(actor=supervisor, ticket_id=asked.ticket_id, action_id=asked.pk)
    run_executor()
    assert (state(asked), len(postbox.mails)) == ("SUCCEEDED", 2)


def test_undoing_it_never_puts_its_text_into_the_reply(ticket, agent):
    screen = Screen(agent, ticket)
    typed = {f"side_{name}": value for name, value in ASKING.items()}
    assert screen.post("side_mail", side_wait="on", **typed).status_code == 200
    asked = Action.objects.get()
    screen.post(f"undo/{asked.pk}")
    ticket.refresh_from_db()
    assert (screen.reload().fields["body"], ticket.waiting_on) == ("", "us")
    assert ticket.active_run_id
    dialog = soup(screen.client.get(f"{screen.url}dialogs/side_mail/?action_id={asked.pk}"))
    assert dialog.textarea.text.strip() == ASKING["body"]
