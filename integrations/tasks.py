from core.tasks import task
from integrations import health


@task(queue="delivery", every=2)
def try_saved_mailboxes() -> None:
    health.try_saved_mailboxes()


@task(queue="delivery", every=60)
def close_idle_connections() -> None:
    from integrations import imap

    imap.close_idle()
