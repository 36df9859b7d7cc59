from datetime import timedelta
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.encoders import local
from knowledge import indexing
from knowledge.documents import publish_version
from knowledge.models import Embedding, Space, Version
from knowledge.retrieval import Scope, retrieve
from tests.knowledge.helpers import QUESTION, RETURNS, found, statuses
from tests.support.knowledge import publish

pytestmark = pytest.mark.django_db


@pytest.fixture
def embedded(monkeypatch):
    texts = []
    encode = local.Encoder.encode
    monkeypatch.setattr(local.Encoder, "encode", lambda s, t: texts.extend(t) or encode(s, t))
    return texts


@pytest.fixture
def submit(editor):
    def submit(slug="returns", days=14):
        return publish_version(actor=editor, slug=slug, title="Returns", text=RETURNS.format(days))[
            0
        ]

    return submit


@pytest.fixture
def mirrored_model(settings, monkeypatch):
    """Names a second embedder, whose vectors are opposite to the first one's, and longer."""
    real, load = local.encoder(), local._load

    class Mirror:
        def encode(self, texts):
            return np.pad(-real.encode(texts), [(0, 0), (0, 1)])

    monkeypatch.setattr(local, "_load", lambda k, name: Mirror() if name == "m" else load(k, name))
    return lambda: setattr(settings, "EMBEDDING_MODEL", "m")


def make_due():
    Version.objects.update(due_at=timezone.now())


def lose_leases():
    Version.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def ignore(passages):
    pass


def test_only_what_changed_is_embedded_and_the_rest_keeps_its_id(embedded):
    text = "## Window\n30 days.\n\f## Postage\n{}"
    old = publish("returns", "Returns", text.format("Free."))
    embedded.clear()
    new = publish("returns", "Returns", "## Gifts\nAsk us.\n" + text.format("$6."))

    assert embedded == ["Returns\nGifts\nAsk us.", "Returns\nPostage\n$6."]
    assert new.chunks.get(section="Window").key == old.chunks.get(section="Window").key
    assert new.chunks.get(section="Postage").page == 2
    assert new.progress() == (3, 3)


def test_a_worker_that_lost_its_lease_cannot_finish(submit):
    submit()
    first = indexing.claim_batch()
    assert indexing.claim_batch() == []
    lose_leases()
    second = indexing.claim_batch()

    indexing.index_batch(first, Space.current(), ignore)
    assert statuses() == ["PROCESSING"]
    indexing.index_batch(second, Space.current(), ignore)
    assert statuses() == ["AVAILABLE"]
    assert Embedding.objects.count() == 1


def test_a_version_that_keeps_killing_its_worker_fails(submit):
    submit()
    for _ in range(indexing.MAX_ATTEMPTS):
        indexing.claim_batch()
        lose_leases()
    indexing.index_versions()
    assert statuses() == ["FAILED"]


def test_a_bad_version_fails_alone_and_its_predecessor_stays_live(submit, monkeypatch):
    publish("returns", "Returns", RETURNS.format(30))
    submit(days=13), submit("other")
    split = indexing.split_passages
    monkeypatch.setattr(indexing, "split_passages", lambda t, **k: 1 / ("13" not in t) and split(t))
    for _ in range(indexing.MAX_ATTEMPTS):
        indexing.index_versions()
        make_due()

    assert (statuses(), statuses("other")) == (["AVAILABLE", "FAILED"], ["AVAILABLE"])


def test_a_missing_model_is_named_and_the_version_waits(submit, settings, tmp_path):
    working = settings.EMBEDDING_MODEL, settings.MODEL_CACHE
    settings.EMBEDDING_MODEL, settings.MODEL_CACHE = str(tmp_path / "absent"), tmp_path
    version = submit()
    with pytest.raises(CommandError, match=r"absent.*SIGNOFF_EMBEDDING_MODEL"):
        call_command("index_knowledge")
    version.refresh_from_db()
    assert "absent" in version.error
    assert not Embedding.objects.exists()

    settings.EMBEDDING_MODEL, settings.MODEL_CACHE = working
    call_command("index_knowledge", stdout=StringIO())
    assert statuses() == ["AVAILABLE"]


def test_another_embedder_takes_over_only_when_it_has_every_passage(shop, mirrored_model):
    def search():
        result = retrieve(QUESTION, scope=Scope(None))
        return result.embedder == "m", result.passages[0].scores["vector"] > 0.5

    mirrored_model()
    meanwhile = []
    indexing.index_versions(lambda passages: meanwhile.append(search()))
    assert (meanwhile, search()) == ([(False, True)], (True, True))

    indexing.index_versions()
    assert set(Embedding.objects.values_list("space__model", flat=True)) == {"m"}


def test_a_version_indexed_during_the_switch_waits_for_the_new_vectors(submit, mirrored_model):
    submit()
    old, batch = Space.current(), indexing.claim_batch()
    mirrored_model()
    indexing.index_versions()
    indexing.index_batch(batch, old, ignore)
    assert statuses() == ["PROCESSING"]

    indexing.index_versions()
    assert found() == ["returns v1"]
