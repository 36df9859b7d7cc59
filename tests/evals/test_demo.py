import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from accounts.models import User
from ai_runs.models import AIRun, Confirmation
from audit.models import AuditEvent
from core.encoders.model_cache import ModelMissing
from demo.identity import LOGINS, is_demo_database
from desk.drafting import process_run
from evals.suite import demo_folder
from knowledge.models import Gap, Version
from tests.support.processes import shared_database, signoff
from tickets.models import Action, Ticket


def seed(*arguments):
    out = io.StringIO()
    call_command("seed_demo", *arguments, stdout=out, stderr=out, verbosity=0)
    return out.getvalue()


def test_the_demo_is_seeded_once_with_every_special_case(db, settings, work, remembering_models):
    password = seed().rpartition("Password: ")[2].strip()
    events = AuditEvent.objects.count()

    assert password in seed()
    assert AuditEvent.objects.count() == events
    assert work.pending() == []
    people = User.objects.people()
    able = [each.email for each in people if each.check_password(password)]
    assert sorted(able) == sorted(f"{login}@demo.test" for login in LOGINS)
    settings.DEMO_PASSWORD = "chosen"
    seed()
    assert people.get(email="agent@demo.test").check_password("chosen")

    returns = Version.objects.filter(document__slug="returns").order_by("number")
    assert [each.status for each in returns] == ["DISABLED", "AVAILABLE"]
    assert returns[0].embeddings.exists()
    live = Ticket.objects.filter(external_id__startswith="demo-")
    queued = AIRun.objects.filter(status="QUEUED", pk__in=live.values("active_run_id"))
    assert live.count() == queued.count() == 43
    assert {"en", "zh-hans", "zh-hant"} <= set(live.values_list("language", flat=True))
    assert live.get(external_id="demo-smoking-charger").needs_supervisor
    assert live.get(external_id="demo-damaged-refund").order.total == 4900
    assert not Ticket.objects.exclude(customer_email__endswith=".test").exists()

    past = Ticket.objects.exclude(pk__in=live)
    assert past.count() > 300
    assert not past.exclude(status="COMPLETED", subject__startswith="[synthetic]").exists()
    assert not past.filter(completed_at__gt=timezone.now()).exists()
    assert set(Confirmation.objects.values_list("provider", flat=True)) == {"synthetic"}
    assert set(Action.objects.values_list("connector", "status")) == {("synthetic", "SUCCEEDED")}
    assert len(set(Confirmation.objects.values_list("action", "edited"))) == 4
    assert Gap.objects.exists()

    kinds = {"return-window": "policy", "order-status": "order", "which-order": "question"}
    for name, kind in (kinds | {"sales-pitch": "no_reply", "no-policy": "no_source"}).items():
        runs = AIRun.objects.filter(ticket__external_id=f"demo-{name}")
        process_run(runs.get().pk)
        assert runs.get().kind == kind


def test_demo_accounts_never_get_into_a_real_database(agent):
    with pytest.raises(CommandError, match="holds data of its own"):
        seed()

    assert not is_demo_database()
    assert not User.objects.filter(email__endswith="@demo.test").exists()


def test_the_demo_starts_without_the_embedder(db, monkeypatch):
    def missing(*name):
        raise ModelMissing("MODEL_MISSING", "The model could not be fetched.")

    monkeypatch.setattr("knowledge.indexing.encoder", missing)

    assert "waiting to be indexed" in seed("--no-history")
    assert Ticket.objects.count() == 43


@pytest.mark.chaos
@pytest.mark.django_db(transaction=True)
def test_the_command_runs_in_parallel_beside_real_data_and_leaves_it_alone(agent, tmp_path):
    (tmp_path / "cases").mkdir()
    shutil.copy(demo_folder() / "cases" / "versions.yaml", tmp_path / "cases")
    arguments = ("run_evals", "--json", "--demo", "--suite", tmp_path)
    events = AuditEvent.objects.count()

    passing = signoff(*arguments, **shared_database())
    strict = signoff(*arguments, check=False, SIGNOFF_RETRIEVAL_STRICTNESS=100, **shared_database())

    assert all(case["passed"] for case in json.loads(passing.stdout)["cases"])
    assert strict.returncode == 1
    assert json.loads(strict.stdout)["closed_by"] == ["en-return-window", "zh-return-window"]
    assert AuditEvent.objects.count() == events
    with connection.cursor() as cursor:
        cursor.execute("SELECT datname FROM pg_database WHERE datname LIKE 'signoff_evals%'")
        assert cursor.fetchall() == []
