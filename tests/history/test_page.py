from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core import tasks
from intake.history import importing, jobs, worker
from intake.history import tasks as history_tasks
from intake.history.models import Import
from privacy.erasure import erase_customer
from tests.delivery.letters import SUPPORT
from tests.fakes.helpdesks import SECRET
from tests.history.mails import ADA, conversation, mbox, old
from tickets.models import Ticket
from workbench.oversight.checklist import steps


@pytest.fixture
def upload(client, admin, tmp_path):
    client.force_login(admin)

    def post(*mails, **fields):
        file = SimpleUploadedFile("all.mbox", mbox(tmp_path, *mails).read_bytes())
        client.post("/history/", {"file": file, "mailbox": SUPPORT} | fields)
        return Import.objects.latest("pk")

    return post


@pytest.fixture
def work(django_capture_on_commit_callbacks):
    def run(job):
        with tasks.without_waking(), django_capture_on_commit_callbacks(execute=True):
            worker.run_import(str(job.pk))
        job.refresh_from_db()
        return job.status

    return run


def test_a_file_is_tried_then_imported_then_deleted(client, upload, work):
    job = upload(*conversation(), old("nobody", from_=None), dry_run="")
    page, stored = f"/history/{job.pk}/", job.file.name
    assert "hx-trigger" in client.get(page).text

    assert (work(job), Ticket.objects.count()) == ("TRIED", 0)
    assert "all.mbox#5</span> It names no sender" in client.get(page).text
    for _click in range(2):
        assert client.post(f"{page}confirm/").status_code == 302

    assert (work(job), job.counts["messages"], Ticket.objects.count()) == ("DONE", 4, 1)
    assert not default_storage.exists(stored)
    assert [step.done for step in steps() if step.url_name == "import_history"] == [True]


def test_a_secret_is_sealed_opened_only_by_delivery_and_dropped(
    api, admin, zendesk, work, settings
):
    zendesk.add(1)

    def start():
        body = {"source": "zendesk", "url": zendesk.url, "secret": SECRET, "mailbox": SUPPORT}
        answer = api(admin).post("/api/v1/imports/", body)
        assert SECRET not in f"{answer.text}{list(Import.objects.values())}"
        return Import.objects.get(pk=answer.json()["id"])

    assert (work(job := start()), job.secret, Ticket.objects.count()) == ("DONE", "", 1)
    settings.MAY_UNSEAL = False
    assert (work(job := start()), job.error_code) == ("FAILED", "SECRET_UNREADABLE")


def after_each_batch(monkeypatch, then):
    store = importing.store
    monkeypatch.setattr(importing, "MAX_BATCH_PARTS", 1)
    monkeypatch.setattr(importing, "store", lambda *args: (store(*args), then())[0])


def test_a_shutdown_hands_it_back_and_it_resumes(upload, work, monkeypatch):
    job = upload(old("a"), old("b"), old("c"))
    with monkeypatch.context() as patch:
        patch.setattr(worker, "stopping", stopping := type(tasks.stopping)())
        after_each_batch(patch, stopping.set)
        assert (work(job), Ticket.objects.count()) == ("QUEUED", 1)

    assert (work(job), job.counts) == ("DONE", {"new": 3, "messages": 3})


def test_a_dead_workers_import_is_taken_up_once_its_lease_is_over(upload, work):
    job = upload(old("a"))
    job.write(status="RUNNING", **job.lease(60))
    assert work(job) == "RUNNING"

    job.write(lease_until=timezone.now() - timedelta(seconds=1))

    assert work(job) == "DONE"


def test_stopping_keeps_what_is_stored_and_stores_no_more(upload, work, admin, monkeypatch):
    job = upload(old("a"), old("b"))
    after_each_batch(monkeypatch, lambda: jobs.cancel_import(actor=admin, import_id=job.pk))

    assert (work(job), job.file.name, Ticket.objects.count()) == ("CANCELLED", "", 1)


def test_an_erasure_drops_a_file_that_waits(client, upload, work, admin):
    work(job := upload(old("a"), dry_run=""))

    erase_customer(actor=admin, email=ADA)

    assert not Import.objects.get().file
    assert client.post(f"/history/{job.pk}/confirm/").status_code == 409


def test_the_sweep_wakes_a_waiting_import_and_drops_a_forgotten_file(upload, work, monkeypatch):
    work(tried := upload(old("a"), dry_run=""))
    tried.write(created_at=timezone.now() - timedelta(days=2))
    waiting, woken = upload(old("b")), []
    monkeypatch.setattr(history_tasks, "wake", lambda *asked: woken.append(asked))

    history_tasks.sweep_imports()

    assert woken == [("intake.run_import", str(waiting.pk))]
    assert woken[0][0] in tasks.all_tasks()
    assert list(Import.objects.exclude(file="")) == [waiting]


def test_a_wrong_file_or_address_is_explained(client, upload, work):
    file = SimpleUploadedFile("tickets.csv", b"Id,Subject\n1,Hello\n")
    client.post("/history/", {"file": file, "mailbox": SUPPORT})
    work(job := Import.objects.get())
    wrong = {"url": "shop.test", "secret": SECRET, "mailbox": SUPPORT}

    assert "CSV and XML" in client.get(f"/history/{job.pk}/").text
    refused = client.post("/history/zendesk/", wrong).text
    assert "such as acme.zendesk.com" in refused
    assert SECRET not in refused
