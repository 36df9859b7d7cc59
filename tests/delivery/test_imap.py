import random
from itertools import count

import pytest
from django.db import OperationalError
from django.utils import timezone
from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError

from intake import imap
from intake.inbound import retry_mail
from integrations.models import Mail, Mailbox
from operations.mail_checks import check_mailboxes
from tests.delivery.desk import approve, run_executor, save_mailbox, state
from tests.delivery.letters import SUPPORT, bounce, file_part, letter, multipart, part
from tests.delivery.servers import PASSWORD, dovecot
from tests.fakes.shop_systems import TokenEndpoint, serving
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
        assert (sent["In-Reply-To"], sent.get_content().strip()) == (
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
        if uids == [1]:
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
    assert (len(postbox.mails), len(provider.issued)) == (1, 3)

    provider.refresh_token = "revoked"
    assert poll() == "TOKEN_REFUSED"
