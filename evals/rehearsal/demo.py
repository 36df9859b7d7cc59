"""The demo's rehearsal. A worker performs it, so the first start doesn't wait for it."""

from accounts.models import User
from core.tasks import without_waking
from demo.identity import DOMAIN
from evals.models import EvalRun, Kind
from evals.planning import request_run
from tickets.models import Ticket


def queue_demo_rehearsal() -> None:
    """Once, and with no model, since nobody has accepted a cost."""
    lead = User.objects.filter(email=f"admin@{DOMAIN}", is_active=True, is_superuser=True).first()
    past = Ticket.objects.filter(imported_at__isnull=False, erased_at=None)
    size = past.filter(customer_email__endswith="@synthetic.test").count()
    if lead and size and not EvalRun.objects.exists():
        with without_waking():
            request_run(actor=lead, kind=Kind.REHEARSAL, provider="quote", sample=size)
