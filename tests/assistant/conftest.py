import pytest

from tests.assistant.desk import POLICY, Desk, Model
from tests.conftest import make_order
from tests.support.knowledge import publish


@pytest.fixture
def new_desk(agent, team, model_server, work):
    publish("returns", "Returns", POLICY)
    make_order()
    model = Model()
    model_server.script(model)
    return lambda user=agent, **fields: Desk(user, team, model, work, **fields)


@pytest.fixture
def desk(new_desk):
    return new_desk()
