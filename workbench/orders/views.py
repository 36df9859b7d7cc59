"""Finding an order, and a customer's page."""

from functools import partial
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from accounts.access import Perm
from desk.customer_view import view_customer
from desk.tagging import is_customer_of, tags_of
from shop.models import Store
from shop.orders import all_orders
from shop.search import MAX_MATCHES, find_orders
from shop.whole_orders import whole_orders
from workbench import badges
from workbench.links import ticket_url
from workbench.orders.cards import cards_of
from workbench.pages import SignedIn

ORDERS_A_PAGE = 20
TICKETS_A_PAGE = 50
MAX_MATCHES_IN_INBOX = 5


@require_safe
def orders(request: SignedIn) -> HttpResponse:
    query, loads = request.GET.get("q", "").strip(), Perm.MANAGE_ORDERS in request.user.grants
    if loads and not query:
        found = all_orders(request.user).filter(customer__erased_at=None).order_by("-pk")
    else:
        found = find_orders(request.user, query)
    cards = cards_of(request.user, whole_orders(found[:MAX_MATCHES]))
    context = {"query": query, "loads": loads, "cards": cards, "most": MAX_MATCHES}
    return render(request, "orders/orders.html", context | _stores())


@require_safe
def matches(request: SignedIn) -> HttpResponse:
    """For the inbox's search, which asks once it has shown its tickets."""
    found = find_orders(request.user, query := request.GET.get("q", ""))
    cards = cards_of(request.user, whole_orders(found[:MAX_MATCHES_IN_INBOX]))
    return render(request, "orders/matches.html", {"query": query, "cards": cards} | _stores())


@require_safe
def customer(request: SignedIn, customer_id: UUID) -> HttpResponse:
    seen = view_customer(request.user, customer_id)
    orders = Paginator(seen.orders.select_related("store"), ORDERS_A_PAGE)
    rows = seen.tickets.values("pk", "subject", "status", "created_at", "order__number")
    order_page = orders.get_page(request.GET.get("orders"))
    ticket_page = Paginator(rows, TICKETS_A_PAGE).get_page(request.GET.get("tickets"))
    cards = cards_of(request.user, whole_orders(order_page.object_list))
    recipients = (card.facts.address.get("name") for card in cards)
    buyer_ids = _distinct(card.order.buyer_id for card in cards)
    is_ours = partial(is_customer_of, request.user, customer_id)
    context = {
        "name": next(filter(None, (seen.name, *seen.emails, *buyer_ids, *recipients)), ""),
        "emails": seen.emails,
        "customer_id": customer_id,
        "tags": tags_of(customer_id) if is_ours(Perm.VIEW_TICKETS) else [],
        "may_tag": is_ours(Perm.WORK_TICKETS),
        "phones": _distinct(card.order.customer_phone for card in cards),
        "buyer_ids": buyer_ids,
        "addresses": _distinct(card.address for card in cards),
        "cards": cards,
        "order_page": order_page,
        "ticket_page": ticket_page,
        "tickets": [
            (row, ticket_url(row["pk"]), badges.status_badge(row["status"], get_language()))
            for row in ticket_page
        ],
    }
    return render(request, "orders/customer.html", context | _stores())


def _stores() -> dict[str, Any]:
    return {"several_stores": Store.objects.count() > 1}


def _distinct(texts: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
