import pytest
from botocore.exceptions import EndpointConnectionError
from django.core.mail import send_mail

from delivery import executor, tasks
from delivery.by_mail import ByMail
from delivery.connectors import smtp
from delivery.models import StaffMail
from desk.actions import expired_actions
from desk.attachments import File, upload_attachment
from desk.retrying import retry_action
from operations.mail_checks import check_mailboxes
from tests.delivery.desk import (
    approve,
    deliver,
    let_time_pass,
    look_up,
    run_executor,
    save_mailbox,
    state,
)
from tests.delivery.letters import SUPPORT, bounce
from tests.delivery.servers import smtp_server
from tests.support.processes import free_port
from tickets.models import Message


@pytest.fixture
def question(sender):
    headers = {"message_id": "<2@example.com>", "references": "<1@example.com>"}
    return deliver(sender, subject="回复：订单在哪里", **headers).ticket


@pytest.fixture
def reply(agent, question):
    return approve(agent, question, "周一已寄出。\n.\nThanks")


def test_a_reply_leaves_after_the_undo_window_and_threads_both_ways(reply, sender, postbox, work):
    work.lose()
    executor.execute(reply.pk)
    assert postbox.mails == []

    let_time_pass()
    tasks.wake_due_actions()
    work()

    [sent] = postbox.mails
    assert (sent["From"], sent["To"]) == (f"Shop Support <{SUPPORT}>", "ada@example.com")
    assert sent["Subject"] == f"Re: 订单在哪里 [#{reply.ticket.reference}]"
    assert sent["In-Reply-To"] == "<2@example.com>"
    assert sent["References"].split() == ["<1@example.com>", "<2@example.com>"]
    assert sent["Auto-Submitted"] is None
    assert sent.get_body(["plain"]).get_content().splitlines() == ["周一已寄出。", ".", "Thanks"]
    assert (state(reply), reply.reference) == ("SUCCEEDED", sent["Message-ID"])
    answer = {"subject": "New words", "in_reply_to": sent["Message-ID"]}
    assert deliver(sender, from_="eve@example.com", **answer).ticket != reply.ticket
    assert deliver(sender, **answer).ticket == reply.ticket


def test_the_sweep_sends_what_a_dead_broker_did_not(reply, postbox, work):
    work.lose()
    let_time_pass()
    tasks.sweep_actions()
    assert (state(reply), len(postbox.mails)) == ("SUCCEEDED", 1)


def test_a_reply_carries_its_approved_files(agent, question, postbox):
    label = File("退货标签.pdf", "application/pdf", b"%PDF")
    kept = upload_attachment(actor=agent, ticket_id=question.pk, file=label)
    upload_attachment(actor=agent, ticket_id=question.pk, file=label._replace(name="unapproved"))
    approve(agent, question, attachment_ids=[kept.pk])
    run_executor()
    files = postbox.mails[0].iter_attachments()
    assert [(file.get_filename(), file.get_content()) for file in files] == [(label.name, b"%PDF")]


def test_a_busy_server_is_tried_again_and_at_last_given_up_on(reply, postbox):
    postbox.faults = ["451 Later"] * executor.MAX_ATTEMPTS
    for _ in range(executor.MAX_ATTEMPTS - 1):
        run_executor()
        assert state(reply) == "PENDING SERVER_BUSY"
    run_executor()
    assert (state(reply), state(reply.ticket)) == ("FAILED SERVER_BUSY", "ESCALATED")


def test_a_refused_address_fails_at_once(agent, sender):
    reply = approve(agent, deliver(sender, from_="gone@example.com").ticket)
    run_executor()
    assert (state(reply), state(reply.ticket)) == ("FAILED ADDRESS_REFUSED", "ESCALATED")
    assert not Message.objects.filter(author="agent").exists()


def test_silence_after_the_message_is_unknown_and_never_sent_again(reply, postbox, settings):
    settings.IN_FLIGHT_SECONDS = 0
    postbox.faults = ["drop"]
    for step in (run_executor, look_up, run_executor):
        step()
    assert (state(reply), state(reply.ticket)) == ("UNKNOWN NO_ANSWER", "ESCALATED")
    assert len(postbox.mails) == 1


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda: {"password": "wrong"}, "LOGIN_REFUSED"),
        (lambda: {"smtp_port": free_port()}, "UNREACHABLE"),
        (lambda: {"smtp_security": "tls"}, "NO_TLS"),
    ],
)
def test_a_wrong_setting_keeps_the_reply_waiting_and_is_shown(reply, sender, change, problem):
    save_mailbox(sender.pk, **change())
    run_executor()
    sender.refresh_from_db()
    assert (state(reply), sender.smtp_problem) == (f"PENDING {problem}", problem)
    assert [(check.ok, check.detail) for check in check_mailboxes()] == [(False, problem)]


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_only_a_certificate_for_that_host_is_accepted(reply, sender, authority, security):
    for host, outcome in (("other.test", "PENDING BAD_CERTIFICATE"), ("127.0.0.1", "SUCCEEDED")):
        with smtp_server(authority.issue_cert(host), implicit_tls=security == "tls") as server:
            save_mailbox(sender.pk, smtp_port=server.port, smtp_security=security)
            run_executor()
        assert state(reply) == outcome


def test_oauth_tokens_are_reused_renewed_and_rotated(agent, sender, postbox, token_endpoint):
    postbox.tokens = token_endpoint.issued
    save_mailbox(sender.pk, **token_endpoint.settings)

    def send():
        reply = approve(agent, deliver(sender).ticket)
        run_executor()
        return reply

    assert [state(send()), state(send()), len(postbox.tokens)] == ["SUCCEEDED", "SUCCEEDED", 1]
    postbox.tokens.append("the provider has revoked the token")
    refused = send()
    assert state(refused) == "PENDING LOGIN_REFUSED"
    run_executor()
    assert state(refused) == "SUCCEEDED"


def test_an_app_with_no_refresh_token_signs_in_as_itself(reply, sender, postbox, token_endpoint):
    postbox.tokens = token_endpoint.issued
    app = token_endpoint.settings | {"oauth_refresh_token": ""}
    for secret, outcome in (("old", "PENDING TOKEN_REFUSED"), ("client-secret", "SUCCEEDED")):
        save_mailbox(sender.pk, **app | {"oauth_client_secret": secret})
        run_executor()
        assert state(reply) == outcome


def test_a_bounce_marks_the_reply_undelivered(reply, sender, postbox, supervisor):
    run_executor()
    first_id = postbox.mails[0]["Message-ID"]
    deliver(sender, bounce(first_id, action="delayed"))
    assert state(reply) == "SUCCEEDED"

    assert deliver(sender, bounce(first_id)).ticket == reply.ticket
    assert (state(reply), state(reply.ticket)) == ("FAILED BOUNCED", "ESCALATED")

    retry_action(actor=supervisor, ticket_id=reply.ticket_id, action_id=reply.pk)
    run_executor()
    deliver(sender, bounce(first_id))
    assert (state(reply), len(postbox.mails)) == ("SUCCEEDED", 2)


def test_staff_mail_waits_sealed_and_is_sent_once(sender, postbox, settings, work):
    settings.EMAIL_BACKEND = "delivery.staff_mail.QueueBackend"
    send_mail("Reset your password", "https://desk.test/reset/KEY", None, ["agent@shop.test"])
    assert "KEY" not in str(StaffMail.objects.values().get())

    work()
    tasks.send_staff_mail()

    [sent] = postbox.mails
    assert (sent["To"], sent["Auto-Submitted"]) == ("agent@shop.test", "auto-generated")
    assert "/reset/KEY" in sent.get_body(["plain"]).get_content()
    assert not StaffMail.objects.exists()


def test_a_slow_server_is_waited_for_and_the_lease_kept(reply, postbox, settings, monkeypatch):
    settings.CONNECTOR_TIMEOUT_SECONDS, postbox.seconds_to_answer = 1, 1.3
    monkeypatch.setattr(smtp, "RENEW_EVERY_SECONDS", 0.1)
    monkeypatch.setattr("desk.actions.LEASE_SECONDS", 1)
    perform, expired = ByMail.perform, []

    def watched(route, action):
        result = perform(route, action)
        expired.extend(expired_actions())
        return result

    monkeypatch.setattr(ByMail, "perform", watched)
    run_executor()
    assert (state(reply), expired) == ("SUCCEEDED", [])


def test_a_temporary_refusal_is_not_called_a_wrong_password(reply, postbox):
    postbox.sign_in_fault = "454 4.7.0 Too many login attempts"
    run_executor()
    assert state(reply) == "PENDING SERVER_BUSY"


@pytest.mark.parametrize(
    ("customer", "recipient"),
    [
        ("ada@straße.de", "ada@xn--strae-oqa.de"),
        ("张伟@example.com", "张伟@example.com"),
        ('"ada bell"@example.com', '"ada bell"@example.com'),
    ],
)
def test_an_unusual_address_gets_its_own_reply(agent, sender, postbox, customer, recipient):
    approve(agent, deliver(sender, from_=f"<{customer}>").ticket)
    run_executor()
    [sent] = postbox.mails
    written = dict(sent.raw_items())["To"].encode(errors="surrogateescape").decode()
    assert (sent.recipients, written) == ([recipient], recipient)


def test_a_storage_outage_postpones_the_reply(agent, question, postbox, monkeypatch):
    def down(*args):
        raise EndpointConnectionError(endpoint_url="https://s3.test")

    label = File("label.pdf", "application/pdf", b"%PDF")
    kept = upload_attachment(actor=agent, ticket_id=question.pk, file=label)
    reply = approve(agent, question, attachment_ids=[kept.pk])
    with monkeypatch.context() as outage:
        outage.setattr("django.core.files.storage.Storage.open", down)
        run_executor()
    assert state(reply) == "PENDING FILE_UNREADABLE"
    run_executor()
    assert (state(reply), len(postbox.mails)) == ("SUCCEEDED", 1)


def test_answers_typed_into_our_reply_are_shown(agent, question, sender, postbox):
    approve(agent, question, "Tell us the size.\nTell us the colour.")
    run_executor()

    def answer(history):
        block = f"From: {SUPPORT}\nSent: Tuesday 14:02\nTo: Ada"
        body = f"Done.\n\n{block}\n\n{history}"
        return deliver(sender, body=body, in_reply_to=postbox.mails[0]["Message-ID"]).message.body

    assert answer("Tell us the size. Tell\nus the colour.") == "Done."
    assert "Large." in answer("Tell us the size. Large.\nTell us the colour. Green.")
    for quoted, shown in (("Tell us the size.", "Done."), ("A cable", "Done.\n> A cable")):
        mail = deliver(
            sender, body=f"Done.\n> {quoted}", in_reply_to=postbox.mails[0]["Message-ID"]
        )
        assert mail.message.body == shown
