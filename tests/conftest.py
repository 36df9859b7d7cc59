import pytest
from rest_framework.test import APIClient

from accounts import members
from accounts.access import system_user
from accounts.tokens import create_token
from desk.filing import NewTicket, open_ticket
from shop.models import Order
from shop.orders import save_orders
from tests.fakes.model_server import model_server  # noqa: F401

PASSWORD = "correct horse battery"
CUSTOMER = "pat@customer.test"


@pytest.fixture(autouse=True)
def quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def make_team(slug):
    return members.create_team(actor=system_user(), slug=slug)


def make_user(name, team=None, role=None):
    """`name@shop.test`, who signs in with PASSWORD. Without a team, an admin."""
    actor = system_user()
    user = members.create_user(
        actor=actor, email=f"{name}@shop.test", name=name.title(), password=PASSWORD, admin=not team
    )
    if team:
        members.grant_role(actor=actor, user=user, team=team, role=role or name)
    return user


def api_client(user=None):
    client = APIClient()
    client.default_format = "json"
    if user:
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_token(actor=user, user=user)}")
    return client


@pytest.fixture
def api(db):
    return api_client


@pytest.fixture
def team(db):
    return make_team("support")


@pytest.fixture
def other_team(team):
    return make_team("wholesale")


def _member(role):
    return pytest.fixture(name=role)(lambda team: make_user(role, team))


agent, supervisor, editor, auditor, integration = map(
    _member, ["agent", "supervisor", "editor", "auditor", "integration"]
)


@pytest.fixture
def admin(team):
    return make_user("admin")


@pytest.fixture
def outsider(other_team):
    return make_user("outsider", other_team, "agent")


def make_ticket(team, body="How long do I have to return an item?", **fields):
    """A ticket with its run queued. Call `work()` to draft it."""
    fields = {"subject": "A question", "customer_email": CUSTOMER} | fields
    new = NewTicket(body=body, **fields)
    return open_ticket(actor=system_user(), team_id=team.pk, new=new).ticket


def make_order(number="A1023", total="49.00", **fields):
    row = {"number": number, "total": total, "currency": "USD", "customer_email": CUSTOMER}
    save_orders(actor=system_user(), rows=[row | fields])
    return Order.objects.get(number=number)


@pytest.fixture
def ticket(team):
    return make_ticket(team)
