import pytest

from ai_runs.drafting import pipeline
from ai_runs.drafting.case import default_setup
from knowledge.retrieval import Retrieval
from tests.drafting import shop
from tests.fakes.model_server import ModelServer


@pytest.fixture(params=["anthropic", "openai"])
def either_server(request, settings):
    """The fake, once behind each adapter."""
    with ModelServer() as server:
        server.configure(settings, request.param)
        yield server


@pytest.fixture
def run(monkeypatch):
    """Draft a case against given passages. `run.searches` holds what was searched for."""

    def draft_with(case, passages=None, setup=None):
        found = shop.passages(case.language) if passages is None else passages

        def retrieve(question, *, scope, context):
            draft_with.searches.append((question, context))
            return Retrieval(question, found, bool(found), ())

        monkeypatch.setattr(pipeline, "retrieve", retrieve)
        return pipeline.draft(case, setup or default_setup())

    draft_with.searches = []
    return draft_with
