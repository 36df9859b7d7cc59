from datetime import timedelta

from django.utils import timezone

from accounts.models import Team
from core.tasks import task
from oversight import alerts
from oversight.counting import count_amended_days, daily_figures
from oversight.report import MAX_PERIOD_DAYS
from tickets.models import Ticket


@task(queue="scheduler", every=30)
def count_today() -> None:
    """Count ahead of the readers, who would otherwise wait for it."""
    today, teams = timezone.localdate(), list(Team.objects.values_list("pk", flat=True))
    daily_figures(teams, today - timedelta(1), today, fresh_for=timedelta(seconds=15))


@task(queue="scheduler", every=3600)
def count_past_days() -> None:
    count_amended_days(timezone.now() - timedelta(7))  # In case the scheduler was down.
    today = timezone.localdate()
    oldest = Ticket.objects.order_by("created_at").values_list("created_at", flat=True).first()
    first = max(timezone.localdate(oldest), today - timedelta(MAX_PERIOD_DAYS))
    for team_id in Team.objects.values_list("pk", flat=True):
        daily_figures([team_id], first, today)


@task(queue="scheduler", every=300)
def count_late_changes() -> None:
    count_amended_days(timezone.now() - timedelta(hours=1))


@task(queue="scheduler", every=60)
def check_alerts() -> None:
    alerts.check_alerts()
