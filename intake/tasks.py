"""Mail is fetched by the delivery role, which alone can open a mailbox's password."""

from django.conf import settings

from core.tasks import task, wake


@task(queue="delivery")
def poll_mailbox(mailbox_id: int) -> None:
    from intake import imap

    imap.poll(mailbox_id)


@task(queue="delivery", every=settings.MAIL_POLL_SECONDS)
def wake_mailboxes() -> None:
    from intake import imap

    for mailbox_id in imap.due_mailboxes().values_list("pk", flat=True):
        wake("intake.poll_mailbox", mailbox_id)
