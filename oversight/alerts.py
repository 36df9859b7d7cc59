"""Noticing what needs a supervisor, and saying so once for each episode."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.access import Perm, can, require_anywhere, teams_with
from accounts.models import Team, User
from accounts.roles import Role
from ai_runs.circuit_breaker import FAILURES_BEFORE_PAUSE, over_budget
from ai_runs.limits import start_of_day
from ai_runs.models import AIRun, AutoSend, ProviderPause
from audit.trail import record, service
from integrations.models import Mailbox
from oversight.models import Alert
from oversight.report import ENOUGH_DECISIONS, build_report, summed
from tickets.models import Action, ServiceLevel, Ticket
from tickets.models.actions import IN_DOUBT
from tickets.states import ActionStatus

Kind = Alert.Kind
# A condition that comes back within this time is the same episode.
QUIET_BEFORE_END = timedelta(minutes=10)
STALLED_AFTER = timedelta(hours=1)
MAILBOX_SILENCE = timedelta(minutes=15)
RECENT_DAYS, EARLIER_DAYS = 7, 28
EDIT_RATE_RISE = 0.1


def alerts_for(actor: User) -> QuerySet[Alert]:
    require_anywhere(actor, Perm.VIEW_REPORTS)
    own = Q(team=None) | Q(team_id__in=teams_with(actor, Perm.VIEW_REPORTS))
    return Alert.objects.filter(own).select_related("team").order_by("-pk")


def check_alerts() -> None:
    _note(list(_conditions()))


@service
def _note(present: list[Alert]) -> None:
    with connection.cursor() as cursor:
        # Several schedulers take turns, so that only one of them raises each alert.
        cursor.execute("LOCK TABLE oversight_alert IN SHARE ROW EXCLUSIVE MODE")
    now = timezone.now()
    going_on = Alert.objects.filter(ended_at=None)
    known = {(alert.kind, alert.key): alert.pk for alert in going_on}
    still = [known[each.kind, each.key] for each in present if (each.kind, each.key) in known]
    going_on.filter(pk__in=still).update(last_seen_at=now)
    going_on.filter(last_seen_at__lt=now - QUIET_BEFORE_END).update(ended_at=now)
    new = Alert.objects.bulk_create(each for each in present if (each.kind, each.key) not in known)
    for alert in new:
        record("alert.raised", actor=None, target=alert, kind=alert.kind, about=alert.key)
    if new:
        _mail(new)


def _conditions() -> Iterator[Alert]:
    now = timezone.now()
    for team in Team.objects.all():
        level, theirs = ServiceLevel.of(team.pk), Ticket.objects.filter(team=team)
        soon = level.business_hours.after(now, level.warn_minutes)
        if level.warn_minutes and theirs.filter(due_at__range=(now, soon)).exists():
            yield Alert(kind=Kind.DUE_SOON, team=team, key=str(team.pk))
        overdue = theirs.filter(due_at__lt=now)
        # A task that nobody has done, or a send that no executor has taken.
        stalled = Action.objects.filter(
            status=ActionStatus.PENDING, ticket__team=team, created_at__lt=now - STALLED_AFTER
        )
        if overdue.exists() or stalled.exists():
            yield Alert(kind=Kind.WAITING, team=team, key=str(team.pk))
        yield from _reviewing(team)
    silent = ~Q(imap_host="") & Q(polled_at__lt=now - MAILBOX_SILENCE)
    failing = ~Q(imap_problem="") | ~Q(smtp_problem="") | silent
    for mailbox in Mailbox.objects.filter(failing, enabled=True):
        yield Alert(kind=Kind.MAILBOX, team=mailbox.team, key=str(mailbox.pk), subject=str(mailbox))
    down = ProviderPause.objects.filter(
        provider=settings.MODEL_PROVIDER, failures__gte=FAILURES_BEFORE_PAUSE
    )
    for pause in down:
        yield Alert(kind=Kind.PROVIDER, key=pause.provider, subject=pause.provider)
    yield from _spending()
    stopped = AutoSend.objects.filter(
        enabled=False, changed_by=None, changed_at__gt=now - timedelta(days=1)
    )
    for switch in stopped.select_related("team"):
        yield Alert(
            kind=Kind.AUTO_SEND, team=switch.team, key=str(switch.pk), subject=switch.category
        )
    for action in Action.objects.filter(IN_DOUBT).select_related("ticket__team"):
        ticket = action.ticket
        yield Alert(
            kind=Kind.UNKNOWN_ACTION, team=ticket.team, key=str(action.pk), subject=str(ticket)
        )


def _spending() -> Iterator[Alert]:
    if settings.MODEL_PROVIDER == "quote":
        return
    if over_budget():
        yield Alert(kind=Kind.BUDGET)
    limited = AIRun.objects.filter(finished_at__gte=start_of_day(), error_code="SENDER_LIMIT")
    first = limited.order_by("ticket__customer", "pk").distinct("ticket__customer")
    for ticket in Ticket.objects.filter(pk__in=first.values("ticket")).select_related("team"):
        yield Alert(kind=Kind.FLOOD, team=ticket.team, key=str(ticket.pk), subject=str(ticket))


def _reviewing(team: Team) -> Iterator[Alert]:
    days = build_report([team.pk], RECENT_DAYS + EARLIER_DAYS).days
    earlier, recent = summed(days[:-RECENT_DAYS]), summed(days[-RECENT_DAYS:])
    if min(earlier.total, recent.total) >= ENOUGH_DECISIONS:
        before, now = earlier.rewritten / earlier.total, recent.rewritten / recent.total
        if now - before >= EDIT_RATE_RISE:
            change = f"{before:.0%} → {now:.0%}"
            yield Alert(kind=Kind.EDIT_RATE, team=team, key=str(team.pk), subject=change)
    for reviewer in build_report([team.pk], RECENT_DAYS).reviewers:
        if reviewer.rubber_stamping:
            key = f"{team.pk}:{reviewer.user_id}"
            yield Alert(kind=Kind.RUBBER_STAMP, team=team, key=key, subject=reviewer.rates.name)


def _mail(alerts: list[Alert]) -> None:
    """One mail for each supervisor and admin, however many alerts there are."""
    watchers = Q(is_superuser=True) | Q(memberships__role=Role.SUPERVISOR)
    for user in User.objects.people().filter(watchers, is_active=True).distinct():
        own = [
            alert
            for alert in alerts
            if alert.team_id is None or can(user, Perm.SUPERVISE, alert.team_id)
        ]
        if own:
            # Only their browser knows which language a person reads, so the mail has each.
            told = [_told(own, code) for code, _name in settings.LANGUAGES]
            subjects, bodies = zip(*told, strict=True)
            body = "\n\n".join([*bodies, f"{settings.PUBLIC_URL}/alerts/"])
            send_mail(f"[Signoff] {' / '.join(subjects)}", body, None, [user.email])


def _told(alerts: list[Alert], language: str) -> tuple[str, str]:
    with translation.override(language):
        rows = ([alert.team, alert.get_kind_display(), alert.subject] for alert in alerts)
        lines = (": ".join(str(part) for part in row if part) for row in rows)
        return _("Something needs a supervisor"), "\n".join(lines)
