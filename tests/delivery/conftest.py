import pytest
import trustme

from tests.delivery import desk
from tests.delivery.letters import SUPPORT
from tests.delivery.servers import smtp_server
from tests.fakes import shop_systems
from tests.fakes.shopify import Shopify


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def certificate(authority):
    return authority.issue_cert("127.0.0.1")


@pytest.fixture
def trusted(authority, monkeypatch):
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield


@pytest.fixture
def postbox(certificate, trusted):
    with smtp_server(certificate) as postbox:
        yield postbox


@pytest.fixture
def mailbox(team):
    return desk.save_mailbox(team=team, address=SUPPORT)


@pytest.fixture
def sender(team, postbox):
    """A mailbox that sends through `postbox`."""
    return desk.sending_mailbox(team, postbox)


@pytest.fixture
def stripe(db):
    with shop_systems.serving(shop_systems.Stripe()) as fake:
        fake.connector = desk.save_connector(
            kind="stripe", url=fake.url, secret=shop_systems.STRIPE_KEY
        )
        fake.pay("pi_A100", 8000)
        yield fake


@pytest.fixture
def shopify(db):
    """A store that is connected, with every action turned on."""
    with shop_systems.serving(Shopify()) as fake:
        fake.link = desk.save_store_link(kind="shopify", url=fake.url, **fake.credentials)
        yield fake


@pytest.fixture
def own_system():
    with shop_systems.serving(shop_systems.OwnSystem()) as fake:
        yield fake


@pytest.fixture
def token_endpoint():
    with shop_systems.serving(shop_systems.TokenEndpoint()) as fake:
        fake.settings = {
            "password": "",
            "oauth_token_url": f"{fake.url}/token",
            "oauth_client_id": "desk",
            "oauth_client_secret": "client-secret",
            "oauth_refresh_token": fake.refresh_token,
        }
        yield fake
