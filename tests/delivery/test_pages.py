from django.db.models.functions import Now
from django.test import Client

from integrations.models import Mailbox
from tests.delivery.desk import approve, deliver, run_executor, state
from tests.delivery.letters import letter, multipart, part


def browser(user):
    client = Client()
    client.force_login(user)
    return client


def test_the_original_is_whole_harmless_and_only_for_those_who_see_the_ticket(
    mailbox, agent, outsider
):
    markup = (
        '<p>New</p><img src="cid:p1"><img src="https://spy.test/p.gif"><script>steal()</script>'
        "On 8 Dec 2026, Shop wrote:<blockquote>Folded words</blockquote>"
    )
    parts = part(markup, "text/html"), part(b"GIF", "image/gif", content_id="<p1>")
    raw = letter(*multipart(*parts, kind="related"), subject="Re: <b>Order</b>")
    message = deliver(mailbox, raw).message
    address = f"/messages/{message.pk}/original/"

    page = browser(agent).get(address).text
    assert message.body == "New"
    assert "<blockquote>Folded words" in page and "data:image/gif;base64,R0lG" in page
    assert not any(text in page for text in ("spy.test", "steal", "<b>Order"))
    download = browser(agent).get(f"/api/v1{address}")
    assert b"".join(download) == raw
    assert download["Content-Disposition"].startswith("attachment")
    whole = f"/messages/{message.pk}/text/"
    assert whole in browser(agent).get(f"/tickets/{message.ticket_id}/").text
    assert "Folded words" in browser(agent).get(whole).text
    for hidden in (address, f"/api/v1{address}", whole):
        assert browser(outsider).get(hidden).status_code == 404


def test_supervisors_see_failing_mailboxes_and_clear_set_aside_mail(mailbox, supervisor, agent):
    Mailbox.objects.update(
        imap_host="imap.shop.test", imap_problem="LOGIN_REFUSED", tested_at=Now()
    )
    first, second = (deliver(mailbox, from_="nobody", subject=f"Lost {n}") for n in (1, 2))
    deliver(mailbox, subject="Automatic reply: away", body="I am away.")
    client = browser(supervisor)

    page = client.get("/mail/").text
    assert all(text in page for text in ("refused the sign-in", "Lost 1", "Automatic reply: away"))
    assert browser(agent).get("/mail/").status_code == 403

    client.post(f"/mail/{first.pk}/retry/", {"customer_email": "ada@example.com"})
    client.post(f"/mail/{second.pk}/dismiss/")
    assert (state(first), state(second)) == ("FILED", "DISMISSED")
    assert "Lost" not in client.get("/mail/").text


def test_the_sandbox_page_is_labelled_and_shows_only_visible_tickets(
    mailbox, agent, outsider, settings
):
    assert browser(agent).get("/sandbox/").status_code == 404
    settings.SANDBOX = True
    approve(agent, deliver(mailbox).ticket, "It left on Monday.")
    run_executor()

    page = browser(agent).get("/sandbox/").text
    assert "No mail is sent" in page and "It left on Monday." in page
    assert "Monday" not in browser(outsider).get("/sandbox/").text
