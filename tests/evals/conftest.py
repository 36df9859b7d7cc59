import io
import json

import numpy as np
import pytest
import yaml
from django.core.management import CommandError, call_command
from django.db import transaction

from accounts.models import User
from core.encoders.local import Encoder, Reranker
from demo.seeding import seed_knowledge
from evals.suite import demo_folder, read_folder


@pytest.fixture(scope="package")
def remembering_models():
    """The real models, asked once for each text: these tests repeat the same few."""
    known = {}

    def remembering(method):
        def call(model, items):
            for item in items:
                if (model.name, item) not in known:
                    known[model.name, item] = method(model, [item])[0]
            return (
                np.array([known[model.name, item] for item in items])
                if items
                else method(model, [])
            )

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder, "encode", remembering(Encoder.encode))
        patch.setattr(Reranker, "score", remembering(Reranker.score))
        yield


@pytest.fixture(scope="module")
def module_shop(remembering_models, django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        seed_knowledge()
        yield
        transaction.set_rollback(True)


@pytest.fixture
def shop(module_shop, db):
    """The demo's teams and policies. `shop("agent")` is one of its accounts."""
    return lambda login: User.objects.get(email=f"{login}@demo.test")


@pytest.fixture(scope="session")
def shipped():
    return {case.id: case for _origin, case in read_folder(demo_folder())}


class Suite:
    """A folder of cases, which `run_evals` and the workbench both use."""

    def __init__(self, folder, shipped):
        self.folder, self._shipped = folder, shipped
        (folder / "cases").mkdir()

    def write(self, *cases):
        """Each is a shipped case's id, or a case of the test's own."""
        rows = [
            self._shipped[each].model_dump(mode="json", exclude_defaults=True)
            if isinstance(each, str)
            else each
            for each in cases
        ]
        text = yaml.safe_dump({"team": "support", "cases": rows}, allow_unicode=True)
        (self.folder / "cases" / "some.yaml").write_text(text, encoding="utf-8")

    def accept(self, *cases):
        self.write(*cases)
        self.output("run_evals", "--accept")

    def output(self, *arguments):
        """What the command printed. Its complaint, if it exits with 1, is kept in `refusal`."""
        out, self.refusal = io.StringIO(), ""
        try:
            call_command(*arguments, stdout=out, stderr=io.StringIO(), verbosity=0)
        except CommandError as error:
            self.refusal = str(error)
        return out.getvalue()

    def run(self, *arguments):
        report = json.loads(self.output("run_evals", "--json", *arguments))
        assert bool(self.refusal) == (report["gate"] == "closed")
        report["by_id"] = {case["id"]: case for case in report["cases"]}
        return report


@pytest.fixture
def suite(tmp_path, settings, shipped):
    settings.EVAL_SUITE = str(tmp_path)
    return Suite(tmp_path, shipped)


def own_case(id="own", body="How long is the warranty?", **fields):
    ticket = {"subject": "A question", "body": body}
    return {"id": id, "failure": "It went wrong.", "ticket": ticket, **fields}
