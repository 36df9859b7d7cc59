import pytest
from django.test import Client

from audit.models import AuditEvent
from integrations import vault
from integrations.models import Connector, Mailbox, Subscription
from integrations.problems import Trouble
from tests.delivery.desk import save_mailbox
from tests.delivery.letters import SUPPORT
from tests.fakes.shop_systems import SIGNING_SECRET

SECRET = "hunter2-hunter2"
MAILBOX = {"team": "support", "address": SUPPORT, "imap_host": "imap.shop.test", "password": SECRET}
WEBHOOK = {"url": "https://erp.shop.test/hook", "secret": SIGNING_SECRET}
CONNECTOR = {"kind": "webhook", "actions": ["reship"], **WEBHOOK}


def test_a_secret_is_sealed_and_never_comes_back(api, admin, settings):
    client = api(admin)
    created = client.post("/api/v1/mailboxes/", MAILBOX)
    assert (created.status_code, created.json()["secrets_set"]) == (201, ["password"])

    stored = str([*Mailbox.objects.values(), *AuditEvent.objects.values()])
    assert SECRET not in stored + created.text + client.get("/api/v1/mailboxes/").text
    assert Mailbox.objects.get().reveal("password") == SECRET
    settings.MAY_UNSEAL = False
    with pytest.raises(Trouble):
        Mailbox.objects.get().reveal("password")


def test_the_public_key_alone_seals_but_does_not_open(settings):
    private = vault.new_private_key()
    settings.DELIVERY_PUBLIC_KEY = vault.public_half(private)
    sealed = vault.seal(SECRET, destination="a")
    with pytest.raises(Trouble):
        vault.unseal(sealed, destination="a")
    settings.DELIVERY_KEY = private
    assert vault.unseal(sealed, destination="a") == SECRET


def test_a_secret_does_not_follow_its_row_to_another_server(api, admin):
    client = api(admin)
    url = f"/api/v1/mailboxes/{client.post('/api/v1/mailboxes/', MAILBOX).json()['id']}/"

    assert client.patch(url, {"name": "Shop"}).json()["secrets_set"] == ["password"]
    assert client.patch(url, {"imap_host": "other.test"}).json()["code"] == "SECRET_REQUIRED"
    Mailbox.objects.update(imap_host="other.test")
    with pytest.raises(Trouble):
        Mailbox.objects.get().reveal("password")


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("mailboxes", MAILBOX | {"imap_host": "imaps://imap.shop.test"}, "imap_host"),
        ("mailboxes", MAILBOX | {"imap_security": "none"}, "imap_security"),
        ("mailboxes", MAILBOX | {"smtp_port": 70_000}, "smtp_port"),
        ("mailboxes", MAILBOX | {"password": ""}, "password"),
        ("mailboxes", MAILBOX | {"oauth_token_url": "http://login.test/"}, "oauth_token_url"),
        ("connectors", CONNECTOR | {"url": "https://me:pw@erp.shop.test/"}, "url"),
        ("connectors", CONNECTOR | {"url": "https://[oops"}, "url"),
        ("connectors", CONNECTOR | {"secret": "short"}, "secret"),
        ("connectors", CONNECTOR | {"secret": ""}, "secret"),
        ("connectors", CONNECTOR | {"actions": ["reply"]}, "actions"),
        ("connectors", {"kind": "stripe", "secret": "pk_live_1"}, "secret"),
        ("subscriptions", WEBHOOK | {"events": ["user.created"]}, "events"),
    ],
)
def test_a_bad_setting_is_refused_by_name(api, admin, path, body, field):
    refused = api(admin).post(f"/api/v1/{path}/", body)
    assert (refused.status_code, refused.json()["field"]) == (400, field)


def test_only_admins_set_up_and_two_connectors_cannot_compete(api, admin, supervisor):
    assert api(supervisor).post("/api/v1/connectors/", CONNECTOR).status_code == 403
    assert api(supervisor).get("/api/v1/mailboxes/").status_code == 403
    assert [api(admin).post("/api/v1/connectors/", CONNECTOR).status_code for _ in "12"] == [
        201,
        409,
    ]


@pytest.mark.parametrize(
    ("model", "form", "secret"),
    [
        (Mailbox, {"address": SUPPORT, "imap_host": "imap.shop.test"}, "password"),
        (Connector, {"kind": "webhook", "url": WEBHOOK["url"], "actions": ["reship"]}, "secret"),
        (Subscription, {"url": WEBHOOK["url"], "events": "ticket.completed,action.*"}, "secret"),
    ],
)
def test_the_admin_saves_through_the_services(admin, team, model, form, secret):
    client, name = Client(), model._meta.model_name
    client.force_login(admin)
    add = f"/admin/integrations/{name}/add/"
    shown = client.get(add).context["adminform"].form
    form = (
        {field.name: field.value() for field in shown if field.value()} | form | {"team": team.pk}
    )

    assert client.post(add, form | {f"new_{secret}": SIGNING_SECRET}).status_code == 302
    change = f"/admin/integrations/{name}/{model.objects.get().pk}/change/"
    assert client.post(change, form).status_code == 302

    assert model.objects.get().reveal(secret) == SIGNING_SECRET
    assert SIGNING_SECRET not in client.get(change).text
    assert AuditEvent.objects.filter(name__startswith=f"{name}.", actor_id=admin.pk).count() == 2


def test_a_stored_smtp_password_can_be_removed_in_the_admin(admin, team, client):
    mailbox = save_mailbox(**MAILBOX | {"team": team, "smtp_password": SECRET})
    change = f"/admin/integrations/mailbox/{mailbox.pk}/change/"
    client.force_login(admin)
    shown = client.get(change).context["adminform"].form
    form = {field.name: field.value() for field in shown if field.value()}

    assert client.post(change, form | {"remove_secrets": ["smtp_password"]}).url == "/mail/"
    mailbox.refresh_from_db()
    assert (mailbox.smtp_password, mailbox.reveal("password")) == ("", SECRET)
