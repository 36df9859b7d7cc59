import pytest

from tests.faults.installation import Installation, Redis


@pytest.fixture
def short(request):
    return request.config.getoption("--short")


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path / "data folder") as installation:
        yield installation


@pytest.fixture
def redis(tmp_path):
    server = Redis(tmp_path)
    yield server
    server.kill()
