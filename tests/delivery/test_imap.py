import random
from datetime import timedelta
from itertools import count

import pytest
from django.db import OperationalError
from django.utils import timezone
from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from delivery import sent_copies
from delivery.models import SentCopy
from intake import imap
from intake.inbound import retry_mail
from integrations import imap as connections
from integrations.health import connected_mailboxes, try_saved_mailboxes
from integrations.models import Mail, Mailbox
from operations.mail_checks import check_mailboxes
from tests.delivery.desk import approve, deliver, run_executor, save_mailbox, state
from tests.delivery.letters import SUPPORT, bounce, file_part, letter, multipart, part
from tests.delivery.servers import PASSWORD, dovecot
from tests.fakes.shop_systems import TokenEndpoint, serving
from tests.support.desk import TicketClient
from tests.support.processes import serving as signoff_serving
from tests.support.processes import wait_until
from tickets.models import Attachment, Message, Ticket

pytestmark = pytest.mark.servers
_folders = count()


@pytest.fixture(scope="module")
def provider():
    with serving(TokenEndpoint()) as fake:
        yield fake


@pytest.fixture(scope="module")
def ports(certificate, provider):
    with dovecot(certificate, provider.url) as ports:
        yield ports


@pytest.fixture
def inbox(ports, sender):
    """A client on a fresh folder, which the mailbox `sender` fetches from."""
    folder = f"售后 {next(_folders)}"
    values = {"imap_host": "127.0.0.1", "imap_port": ports[0], "imap_folder": folder}
    save_mailbox(sender.pk, password=PASSWORD, **values)
    with IMAPClient("127.0.0.1", ports[0], timeout=60) as client:
        client.login(SUPPORT, PASSWORD)
        client.create_folder(folder)
        client.select_folder(folder)
        client.folder = folder
        client.put = lambda raw, *flags: client.append(folder, raw, flags)
        yield client
    connections.close_idle(after_seconds=0)


def poll():
    """Returns the mailbox's problem, if any."""
    Mailbox.objects.update(next_poll_at=timezone.now())
    imap.poll(Mailbox.objects.get().pk)
    return Mailbox.objects.get().imap_problem


def bodies():
    return list(Message.objects.values_list("body", flat=True))


def unread(inbox):
    inbox.noop()
    return inbox.search("UNSEEN")


@pytest.mark.django_db(transaction=True)
def test_the_round_trip_through_a_running_delivery_worker(inbox, postbox, agent, settings):
    settings.UNDO_SECONDS = 0
    with signoff_serving("delivery", SIGNOFF_MAIL_POLL_SECONDS=1):
        inbox.put(letter("包裹在哪里？", message_id="<q@example.com>"))
        ticket = wait_until(Ticket.objects.first)
        reply = approve(agent, ticket, "周一已寄出。")
        wait_until(lambda: state(reply) == "SUCCEEDED")
        [sent] = postbox.mails
        assert (sent["In-Reply-To"], sent.get_body(["plain"]).get_content().strip()) == (
            "<q@example.com>",
            "周一已寄出。",
        )

        inbox.put(letter("还没到。\r\n\r\n> 周一已寄出。", in_reply_to=sent["Message-ID"]))
        wait_until(lambda: state(ticket) != "COMPLETED")
        assert bodies() == ["包裹在哪里？", "周一已寄出。", "还没到。"]

        second = approve(agent, ticket)
        wait_until(lambda: state(second) == "SUCCEEDED")
        inbox.put(bounce(postbox.mails[1]["Message-ID"]))
        wait_until(lambda: state(second) == "FAILED BOUNCED")
    assert (Ticket.objects.count(), unread(inbox)) == (1, [])


def test_a_carrier_and_somebody_in_cc_answer_through_the_mail_servers(inbox, postbox, agent, api):
    inbox.put(letter(cc="kim@example.org"))
    poll()
    desk = TicketClient(api(agent), Ticket.objects.get().pk)
    desk.post("side-mails", to="depot@example.net", subject="包裹 SF1", body="在哪里？")
    desk.reply("We have asked the carrier.", cc=["kim@example.org"], keep_open=True)
    run_executor()
    for sent in postbox.mails:
        inbox.put(letter("到了。", from_=sent.recipients[-1], in_reply_to=sent["Message-ID"]))
    poll()
    authors = [each["author"] for each in desk.get()["messages"]]
    assert authors == ["customer", "agent", "third_party", "participant"]


def test_old_read_mail_is_left_but_new_mail_is_taken_even_if_somebody_read_it(inbox):
    inbox.put(letter("Waiting"))
    inbox.put(letter("History"), SEEN)
    assert poll() == poll() == ""
    inbox.put(letter("Glanced at"), SEEN)
    poll()
    assert (bodies(), unread(inbox)) == (["Waiting", "Glanced at"], [])


def test_a_mail_is_acknowledged_only_after_it_is_stored(inbox, monkeypatch):
    def down(**arguments):
        raise OperationalError

    poll()
    inbox.put(letter("Keep me"))
    with monkeypatch.context() as broken, pytest.raises(OperationalError):
        broken.setattr(imap, "receive_mail", down)
        poll()
    assert unread(inbox) == [1]
    poll()
    assert bodies() == ["Keep me"]


def test_a_renumbered_folder_loses_and_repeats_nothing(inbox):
    first = letter("First")
    inbox.put(first)
    poll()
    inbox.unselect_folder()
    inbox.delete_folder(inbox.folder)
    inbox.create_folder(inbox.folder)
    inbox.put(letter("Second"), SEEN)
    inbox.put(first, SEEN)
    poll()
    assert bodies() == ["First", "Second"]


def test_bad_and_oversized_mail_is_set_aside_and_blocks_nothing(inbox, supervisor, settings):
    video = random.Random(1).randbytes(25 * 2**20)
    inbox.put(letter(*multipart(part("Video"), file_part(video, "a.mp4")), subject="Large"))
    inbox.put(letter(from_="nobody"))
    inbox.put(letter("Fine"))
    limit, settings.MAX_MAIL_BYTES = settings.MAX_MAIL_BYTES, 2**20
    poll()
    large, unsigned = Mail.objects.filter(status="SET_ASIDE").order_by("pk")
    assert (large.reason, large.subject, unsigned.reason) == ("TOO_LARGE", "Large", "NO_SENDER")
    assert (bodies(), unread(inbox)) == (["Fine"], [1])

    settings.MAX_MAIL_BYTES = limit
    retry_mail(actor=supervisor, mail_id=large.pk)
    poll()
    assert (state(large), Attachment.objects.get().size) == ("DISMISSED", len(video))


def test_a_mail_that_breaks_the_connection_is_passed_over(inbox, monkeypatch):
    fetch = IMAPClient.fetch

    def hang_up_on_the_first(client, uids, items):
        if uids == [1] and items == ["BODY.PEEK[]"]:
            raise IMAPClientAbortError
        return fetch(client, uids, items)

    monkeypatch.setattr(IMAPClient, "fetch", hang_up_on_the_first)
    inbox.put(letter("Damaged"))
    inbox.put(letter("Fine"))
    assert [poll(), poll(), poll()] == ["NO_ANSWER", "NO_ANSWER", ""]
    assert bodies() == ["Fine"]
    assert Mail.objects.get(status="SET_ASIDE").reason == "NOT_FETCHED"


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_an_untrusted_certificate_is_refused(inbox, sender, ports, monkeypatch, security):
    save_mailbox(sender.pk, imap_security=security, imap_port=ports[security == "starttls"])
    assert poll() == ""
    connections.close_idle(after_seconds=0)
    monkeypatch.delenv("SSL_CERT_FILE")
    assert poll() == "BAD_CERTIFICATE"


@pytest.mark.parametrize(
    ("change", "problem"),
    [({"password": "错误"}, "LOGIN_REFUSED"), ({"imap_folder": "Nowhere"}, "NO_FOLDER")],
)
def test_a_wrong_setting_is_named(inbox, sender, change, problem):
    save_mailbox(sender.pk, **change)
    assert poll() == check_mailboxes()[0].detail == problem
    assert not imap.due_mailboxes().exists()


def test_oauth_signs_in_to_both_servers_and_refreshes(inbox, sender, provider, postbox, agent):
    provider.lifetime, postbox.tokens = 0, provider.issued
    save_mailbox(
        sender.pk,
        password="",
        oauth_token_url=f"{provider.url}/token",
        oauth_client_id="desk",
        oauth_client_secret="client-secret",
        oauth_refresh_token=provider.refresh_token,
    )
    inbox.put(letter())
    assert poll() == poll() == ""
    approve(agent, Ticket.objects.get())
    run_executor()
    assert (len(postbox.mails), len(provider.issued)) == (1, 2)

    provider.refresh_token = "revoked"
    connections.close_idle(after_seconds=0)
    assert poll() == "TOKEN_REFUSED"


def test_a_blank_mail_blocks_nothing(inbox):
    inbox.put(b" \r\n\r\n")
    inbox.put(letter("Fine"))
    assert (poll(), bodies()) == ("", ["Fine"])
    assert Mail.objects.get(status="SET_ASIDE").reason == "EMPTY"


@pytest.fixture
def declined(monkeypatch):
    """The UIDs whose text the server answers with NO."""
    fetch, uids = IMAPClient.fetch, set()

    def decline(client, wanted, items):
        if uids & set(wanted) and items == ["BODY.PEEK[]"]:
            raise IMAPClientError("fetch failed: Server Unavailable. 15")
        return fetch(client, wanted, items)

    monkeypatch.setattr(IMAPClient, "fetch", decline)
    return uids


@pytest.mark.parametrize("polls_before", [0, 1])
def test_a_throttling_server_is_waited_for(inbox, declined, polls_before):
    for _ in range(polls_before):
        poll()
    for text in "ABC":
        inbox.put(letter(text))
    declined |= {2, 3}
    assert [poll(), poll(), Mail.objects.count()] == ["SERVER_BUSY", "SERVER_BUSY", 1]
    declined.clear()
    assert (poll(), bodies(), Mail.objects.count()) == ("", ["A", "B", "C"], 3)


def test_a_declined_mail_is_asked_for_again_and_at_last_set_aside(inbox, declined):
    for text in "ABC":
        inbox.put(letter(text))
    declined |= {1, 2}
    assert (poll(), bodies()) == ("", ["C"])
    declined.remove(2)
    assert (poll(), bodies()) == ("", ["C", "B"])
    Mail.objects.update(received_at=timezone.now() - imap.KEEP_ASKING_FOR)
    poll()
    assert Mail.objects.get(status="SET_ASIDE").imap_uid == 1


def test_one_sign_in_serves_many_polls_and_names_the_client(inbox, sender, monkeypatch):
    calls, clients = [], []

    def note(name):
        method = getattr(IMAPClient, name)

        def noted(client, *args):
            calls.append(name)
            clients.append(client)
            return method(client, *args)

        monkeypatch.setattr(IMAPClient, name, noted)

    for name in ("login", "id_", "select_folder"):
        note(name)
    assert poll() == poll() == ""
    assert calls == ["login", "id_", "select_folder", "select_folder"]
    clients[0].logout()
    assert (poll(), calls.count("login")) == ("", 2)
    save_mailbox(sender.pk, password="changed")
    assert poll() == "LOGIN_REFUSED"


def test_a_server_that_ignores_search_criteria(inbox, monkeypatch):
    search = IMAPClient.search
    inbox.put(letter("History"), SEEN)
    monkeypatch.setattr(IMAPClient, "search", lambda client, criteria: search(client, "ALL"))
    poll()
    monkeypatch.setattr(IMAPClient, "search", lambda client, criteria: [])
    inbox.put(letter("New"))
    assert (poll(), bodies()) == ("", ["New"])


def test_a_temporary_refusal_is_not_called_a_wrong_password(inbox, monkeypatch):
    def busy(*args):
        raise IMAPClientError("[UNAVAILABLE] Backend down")

    monkeypatch.setattr(IMAPClient, "login", busy)
    assert poll() == "SERVER_BUSY"


def test_a_reply_is_in_sent_once_whoever_put_it_there(inbox, sender, postbox, agent, monkeypatch):
    for text in "AB":
        approve(agent, deliver(sender).ticket, text)
        run_executor()
    rows = list(SentCopy.objects.all())
    sent_copies.save_sent_copies()
    assert SentCopy.objects.count() == 2, "The server has its turn first."

    monkeypatch.setattr(sent_copies, "SERVERS_TURN", timedelta())
    own_copy = postbox.mails[0]
    own_copy.replace_header("Message-ID", "<replaced@provider.test>")
    inbox.create_folder("已发送")
    inbox.append("已发送", own_copy.as_bytes())
    sent_copies.save_sent_copies()
    SentCopy.objects.bulk_create(rows)  # as after a crash, or a restore
    sent_copies.save_sent_copies()

    assert (inbox.select_folder("已发送")[b"EXISTS"], SentCopy.objects.count()) == (2, 0)
    ours = inbox.fetch([2], ["BODY.PEEK[]", "FLAGS"])[2]
    assert postbox.mails[1]["Message-ID"].encode() in ours[b"BODY[]"] and SEEN in ours[b"FLAGS"]


def test_saving_a_mailbox_tests_it_and_only_then_does_it_count(inbox, sender, admin, client):
    client.force_login(admin)
    save_mailbox(sender.pk, smtp_password="wrong")
    assert "Testing" in client.get("/mail/").text and not connected_mailboxes()
    try_saved_mailboxes()
    page = client.get("/mail/mailboxes/").text
    assert "Connected" in page and "refused the sign-in" in page and "hx-get" not in page
    assert not connected_mailboxes()

    save_mailbox(sender.pk, smtp_password="")
    try_saved_mailboxes()
    assert list(connected_mailboxes()) == [sender]
