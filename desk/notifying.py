"""A person's notifications and settings, and the mail about what they have not yet read."""

from collections.abc import Callable, Collection
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from accounts.models import Membership, User
from audit.trail import denied, record, service
from core.errors import NotFound
from tickets.models import AgentSettings, Notification, Ticket
from tickets.notifications import notifications_of

# Whoever is at their desk reads it sooner, and gets no mail.
MAIL_AFTER = timedelta(minutes=2)
MAX_LINES_A_MAIL = 30
KEPT_FOR = timedelta(days=30)


def mark_read(
    *, actor: User, ids: Collection[UUID] | None = None, ticket_id: UUID | None = None
) -> None:
    """Those with these ids, or about this ticket, or else all."""
    unread = Notification.objects.filter(user=actor, read_at=None)
    unread = unread if ids is None else unread.filter(pk__in=ids)
    unread = unread if ticket_id is None else unread.filter(ticket=ticket_id)
    unread.update(read_at=timezone.now())


def unread_count(user: User) -> int:
    return notifications_of(user).filter(read_at=None).count()


def settings_of(user: User) -> AgentSettings:
    return AgentSettings.objects.filter(user=user).first() or AgentSettings(user=user)


@service
def change_settings(*, actor: User, **given: bool) -> AgentSettings:
    """Set your own `away` and `notify_by_mail`."""
    return _change(actor, actor.pk, given)


@service
def set_away(*, actor: User, user_id: int, away: bool) -> AgentSettings:
    """A supervisor does it for somebody of their team."""
    supervised = teams_with(actor, Perm.SUPERVISE)
    if not Membership.objects.filter(user=user_id, team__in=supervised).exists():
        raise denied(NotFound(), actor=actor, user_id=user_id)
    return _change(actor, user_id, {"away": away})


def _change(actor: User, user_id: int, given: dict[str, bool]) -> AgentSettings:
    own, _created = AgentSettings.objects.update_or_create(user_id=user_id, defaults=given)
    if given:
        record("user.settings_changed", actor=actor, target=own.user, **given)
    return own


def mail_unread() -> None:
    due = Notification.objects.filter(
        mail_pending=True, created_at__lte=timezone.now() - MAIL_AFTER
    )
    for user in User.objects.filter(pk__in=due.values("user")):
        # The mail is queued as a row, so it commits with the mark that it was sent.
        with transaction.atomic():
            own = due.filter(user=user).select_for_update(skip_locked=True)
            ids = list(own.values_list("pk", flat=True))
            Notification.objects.filter(pk__in=ids).update(mail_pending=False)
            if settings_of(user).notify_by_mail:
                unread = notifications_of(user).filter(pk__in=ids, read_at=None)
                _mail(user, list(unread.order_by("-created_at")[:MAX_LINES_A_MAIL]))


def _mail(user: User, unread: list[Notification]) -> None:
    """References and links only: no word of a customer's leaves for a colleague's mailbox."""
    if not unread:
        return
    subject = _in_each_language(lambda: _("Tickets are waiting for you"))
    lines = [
        f"#{Ticket.reference_of(each.ticket_id)} {_in_each_language(each.get_kind_display)}\n"
        f"{settings.PUBLIC_URL}/tickets/{each.ticket_id}/"
        for each in unread
    ]
    body = "\n\n".join([*lines, f"{settings.PUBLIC_URL}/notifications/"])
    send_mail(f"[Signoff] {subject}", body, None, [user.email])


def _in_each_language(say: Callable[[], str]) -> str:
    """Only their browser knows which language a person reads."""
    said = []
    for code, _name in settings.LANGUAGES:
        with translation.override(code):
            said.append(str(say()))
    return " / ".join(said)


def forget_old() -> None:
    Notification.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
