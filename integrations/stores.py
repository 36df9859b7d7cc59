"""Admins connect a store. Only the delivery role can open its secret, so it runs the test too."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts.access import require_admin
from accounts.models import User
from audit.trail import record, service
from core.database import advisory_lock
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_choice, clean_line, clean_text
from integrations import configuration
from integrations.models import StoreLink
from shop.models import Store
from shop.orders import store_named

SHOPIFY_ACTIONS = ["refund", "cancel", "change_address"]
_SHOP = re.compile(
    r"(?:https?://)?(?:admin\.shopify\.com/store/([a-z0-9][a-z0-9-]*)"
    r"|([a-z0-9][a-z0-9-]*)(?:\.myshopify\.com)?)(?:[/?].*)?"
)


def store_links(actor: User) -> QuerySet[StoreLink]:
    require_admin(actor)
    return StoreLink.objects.select_related("store")


def access_link(actor: User, pk: int) -> StoreLink:
    if link := store_links(actor).filter(pk=pk).first():
        return link
    raise NotFound()


@service
def save_store_link(*, actor: User, pk: int | None = None, values: Mapping[str, Any]) -> StoreLink:
    """A new link takes the orders of `store`, a slug. With only a `name` it gets a new store."""
    link, before = configuration.edit_row(actor, StoreLink, pk, values)
    advisory_lock("store links")
    clean_choice(link.kind, StoreLink.Kind.values, field="kind")
    if before and before.kind != link.kind:
        raise Invalid("KIND_IS_FIXED", _("Connect another store instead."), field="kind")
    if link.kind == StoreLink.Kind.SHOPIFY:
        _check_shopify(link, values, is_new=before is None)
    else:
        link.client_id, link.actions = "", []
        configuration.check_url(link.url, field="url")
        configuration.check_signing_secret(values)
    # Each order would be there twice, and could be refunded twice.
    if StoreLink.objects.filter(url=link.url).exclude(pk=link.pk).exists():
        raise Conflict("STORE_CONNECTED", _("This store is already connected."), field="url")
    configuration.seal_secrets(link, before, values)
    clean_text(link.secret, field="secret", limit=20_000)
    _place(link, values, is_new=before is None)
    if before and before.url != link.url:
        link.synced_at, link.unreadable = None, {}
    link.cursor, link.sync_started_at = "", None
    _start_afresh(link)
    return configuration.store_row(actor, link, values)


@service
def request_test(*, actor: User, pk: int) -> StoreLink:
    """The delivery role tests the connection, and syncs, within a few seconds."""
    link = access_link(actor, pk)
    if not link.enabled:
        raise Conflict("TURNED_OFF", _("Turn the connection on first."))
    link.save(update_fields=_start_afresh(link))
    record("storelink.test_requested", actor=actor, target=link)
    return link


def _start_afresh(link: StoreLink) -> list[str]:
    now = timezone.now()
    fields: dict[str, Any] = {"tested_at": None, "test_problem": "", "missing_scopes": []}
    fields |= {"problem": "", "failed_at": None, "due_at": now, "updated_at": now}
    for name, value in fields.items():
        setattr(link, name, value)
    return list(fields)


def _check_shopify(link: StoreLink, values: Mapping[str, Any], *, is_new: bool) -> None:
    link.url = _shop_url(link.url)
    if is_new and "actions" not in values:
        link.actions = list(SHOPIFY_ACTIONS)
    for action in link.actions:
        clean_choice(action, SHOPIFY_ACTIONS, field="actions")
    secret = (values.get("secret") or "").strip()
    if not re.fullmatch(r"[!-~]*", secret):
        raise Invalid("INVALID_SECRET", _("Paste the secret alone, as one word."), field="secret")
    if secret.startswith("shpss_") and not link.client_id:
        detail = _("This is a client secret, so give the client ID too.")
        raise Invalid("CLIENT_ID_REQUIRED", detail, field="client_id")


def _shop_url(given: str) -> str:
    """From the store's handle, its myshopify.com address, or any address in its admin."""
    if found := _SHOP.fullmatch(given.lower()):
        return f"https://{found[1] or found[2]}.myshopify.com"
    try:
        is_local = urlsplit(given).hostname in configuration.LOOPBACK
    except ValueError:
        is_local = False
    if not is_local:
        detail = _("Give the address that ends in myshopify.com, from Settings › Domains.")
        raise Invalid("INVALID_URL", detail, field="url")
    configuration.check_url(given, field="url")
    return given.rstrip("/")


def _place(link: StoreLink, values: Mapping[str, Any], *, is_new: bool) -> None:
    slug = clean_line(values.get("store") or "", field="store", limit=50, required=False)
    name = clean_line(values.get("name") or "", field="name", limit=120, required=False)
    if is_new:
        link.store = _new_store(name) if name and not slug else store_named(slug or Store.DEFAULT)
        if StoreLink.objects.filter(store=link.store).exists():
            detail = _("%s is already connected. Give a name for a new store.") % link.store
            raise Conflict("STORE_CONNECTED", detail, field="name")
    elif slug not in ("", link.store.slug):
        raise Invalid("STORE_IS_FIXED", _("Connect another store instead."), field="store")
    if name:
        link.store.name = name
        link.store.save(update_fields=["name"])


def _new_store(name: str) -> Store:
    """A shop's first store is the one that files go to unless they name another."""
    slug = slugify(name)[:40] or "store" if Store.objects.exists() else Store.DEFAULT
    if Store.objects.filter(slug=slug).exists():
        slug = f"{slug}-{Store.objects.latest('pk').pk + 1}"
    return Store.objects.create(slug=slug, name=name)
