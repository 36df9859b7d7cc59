import pytest
from rest_framework.test import APIClient

from accounts import members
from accounts.access import system_user
from accounts.tokens import create_token

PASSWORD = "correct horse battery"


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
