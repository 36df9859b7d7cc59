"""Admins set up mailboxes, connectors and subscriptions. Secrets go in and never come back out."""

import base64
import binascii
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import require_admin
from accounts.models import User
from audit.seals import last_seal_number
from audit.trail import record, service
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_choice, clean_email, clean_line, clean_text
from integrations.models import Connector, HoldsSecrets, Mailbox, Security, Subscription
from integrations.vault import seal
from tickets.choices import APPROVABLE_KINDS

STRIPE_URL = "https://api.stripe.com"
CONNECTOR_ACTIONS = [kind for kind in APPROVABLE_KINDS if kind != "reply"]
_EVENT = re.compile(r"(ticket|action|alert)\.(\*|[a-z_]+)")
LOOPBACK = ("localhost", "127.0.0.1", "::1")

Row = TypeVar("Row", bound=HoldsSecrets)


@service
def save_mailbox(*, actor: User, pk: int | None = None, values: Mapping[str, Any]) -> Mailbox:
    mailbox, before = edit_row(actor, Mailbox, pk, values)
    mailbox.address = clean_email(mailbox.address, field="address")
    for side in ("imap", "smtp"):
        _check_server(side, getattr(mailbox, f"{side}_host"), getattr(mailbox, f"{side}_port"))
    if re.search(r"[\s;]", mailbox.authserv_id):
        detail = _("Give the host's name alone, such as mail.example.com.")
        raise Invalid("INVALID_HOST", detail, field="authserv_id")
    if mailbox.uses_oauth:
        check_url(mailbox.oauth_token_url, field="oauth_token_url")
        clean_line(mailbox.oauth_client_id, field="oauth_client_id", limit=254)
    if mailbox.smtp_security == Security.NONE and mailbox.smtp_username:
        detail = _("Signing in needs TLS or STARTTLS.")
        raise Invalid("TLS_REQUIRED", detail, field="smtp_security")
    if before and _folder(before) != _folder(mailbox):
        mailbox.uid_validity, mailbox.polled_at = 0, None
    mailbox.next_poll_at = timezone.now()
    mailbox.tested_at, mailbox.imap_problem, mailbox.smtp_problem = None, "", ""
    seal_secrets(mailbox, before, values)
    if mailbox.imap_host and not (mailbox.password or mailbox.uses_oauth):
        detail = _("Fetching mail needs a password or OAuth.")
        raise Invalid("PASSWORD_REQUIRED", detail, field="password")
    return store_row(actor, mailbox, values)


@service
def save_connector(*, actor: User, pk: int | None = None, values: Mapping[str, Any]) -> Connector:
    connector, before = edit_row(actor, Connector, pk, values)
    if before and before.kind != connector.kind:
        raise Invalid("KIND_IS_FIXED", _("Add a new connector instead."), field="kind")
    if connector.kind == Connector.Kind.STRIPE:
        connector.url = connector.url or STRIPE_URL
        connector.actions = ["refund"]
        if values.get("secret") and not re.fullmatch(r"[sr]k_\w+", values["secret"].strip(), re.A):
            detail = _("A Stripe key starts with rk_ or sk_.")
            raise Invalid("INVALID_SECRET", detail, field="secret")
    else:
        check_signing_secret(values)
    check_url(connector.url, field="url")
    for action in connector.actions or [""]:
        clean_choice(action, CONNECTOR_ACTIONS, field="actions")
    rivals = Connector.objects.filter(
        enabled=True, team=connector.team, kind=connector.kind, actions__overlap=connector.actions
    )
    if connector.enabled and rivals.exclude(pk=connector.pk).exists():
        detail = _("Another connector of this kind already does that for this team.")
        raise Conflict("CONNECTOR_EXISTS", detail, field="actions")
    connector.problem = ""
    seal_secrets(connector, before, values)
    clean_text(connector.secret, field="secret", limit=20_000)
    return store_row(actor, connector, values)


@service
def save_subscription(
    *, actor: User, pk: int | None = None, values: Mapping[str, Any]
) -> Subscription:
    subscription, before = edit_row(actor, Subscription, pk, values)
    check_url(subscription.url, field="url")
    check_signing_secret(values)
    if not all(map(_EVENT.fullmatch, subscription.events)):
        detail = _("Events are named like ticket.completed or action.*.")
        raise Invalid("UNKNOWN_EVENT", detail, field="events")
    if before is None:
        subscription.seal_number = last_seal_number() + 1
    if subscription.failures:
        subscription.failures, subscription.due_at = 0, timezone.now()
    seal_secrets(subscription, before, values)
    clean_text(subscription.secret, field="secret", limit=20_000)
    return store_row(actor, subscription, values)


def editable_fields(model: type[HoldsSecrets]) -> list[str]:
    return [field.name for field in model._meta.fields if field.editable and not field.primary_key]


def edit_row(
    actor: User, model: type[Row], pk: int | None, values: Mapping[str, Any]
) -> tuple[Row, Row | None]:
    """The row with its new values, and as it was."""
    require_admin(actor)
    rows = model._default_manager.filter(pk=pk)
    before = rows.select_for_update(no_key=True).first() if pk is not None else None
    if pk is not None and before is None:
        raise NotFound()
    row = rows.get() if before else model()
    for name in set(editable_fields(model)) & set(values):
        value = values[name]
        if isinstance(value, str):
            value = clean_line(value, field=name, limit=500, required=False)
        setattr(row, name, value)
    return row, before


def seal_secrets(row: Row, before: Row | None, values: Mapping[str, Any]) -> None:
    """A secret that is left out is kept; an empty one is removed."""
    for name in row.secrets:
        if name in values:
            secret = clean_text(values[name], field=name, limit=8_000, required=False)
            setattr(row, name, secret and seal(secret, destination=row.destination(name)))
        elif before and getattr(row, name) and before.destination(name) != row.destination(name):
            detail = _("The server has changed, so enter %s again.") % name
            raise Invalid("SECRET_REQUIRED", detail, field=name)


def store_row(actor: User, row: Row, values: Mapping[str, Any]) -> Row:
    try:
        row.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid("INVALID", f"{field}: {messages[0]}", field=field) from None
    verb = "changed" if row.pk else "created"
    row.updated_at = timezone.now()
    row.save()
    record(f"{row._meta.model_name}.{verb}", actor=actor, target=row, fields=sorted(values))
    return row


def _folder(mailbox: Mailbox) -> tuple[str, ...]:
    return mailbox.imap_host, mailbox.login, mailbox.imap_folder


def _check_server(side: str, host: str, port: int) -> None:
    if host and not re.fullmatch(
        r"[\w-]{1,63}(\.[\w-]{1,63})*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", host
    ):
        detail = _("Give the host's name alone, such as mail.example.com.")
        raise Invalid("INVALID_HOST", detail, field=f"{side}_host")
    if not 0 < port < 2**16:
        raise Invalid("INVALID_PORT", _("A port is from 1 to 65535."), field=f"{side}_port")


def check_url(url: str, *, field: str) -> None:
    try:
        parts = urlsplit(url)
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
        is_valid = parts.hostname and parts.port != 0 and not re.search(r"[@\\ ]", parts.netloc)
    except ValueError:
        is_safe = is_valid = False
    if not (is_safe and is_valid):
        detail = _("%s must be an https:// address with no password in it.") % field
        raise Invalid("INVALID_URL", detail, field=field)


def check_signing_secret(values: Mapping[str, Any]) -> None:
    if not values.get("secret"):
        return
    try:
        key = base64.b64decode(values["secret"].strip().removeprefix("whsec_"), validate=True)
    except (binascii.Error, ValueError):
        key = b""
    if not 24 <= len(key) <= 64:
        detail = _("Use 24 to 64 random bytes in base64, as from: openssl rand -base64 32")
        raise Invalid("INVALID_SECRET", detail, field="secret")
