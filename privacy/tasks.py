from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from accounts.sessions import SessionStore
from audit.retention import prune_events
from core.tasks import task
from privacy.erasure import erase_expired


@task(queue="scheduler", every=3600)
def apply_retention() -> None:
    SessionStore.clear_expired()
    if settings.CONTENT_RETENTION_DAYS > 0:
        before = timezone.now() - timedelta(settings.CONTENT_RETENTION_DAYS)
        while erase_expired(before):
            pass
    if settings.AUDIT_RETENTION_DAYS > 0:
        prune_events(before=timezone.now() - timedelta(settings.AUDIT_RETENTION_DAYS))
