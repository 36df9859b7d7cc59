from datetime import timedelta

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from accounts.access import require_admin
from core.errors import Conflict, Invalid
from integrations import stores
from integrations.models import StoreLink
from workbench.pages import SignedIn, require_form, show_refusal
from workbench.stores.forms import OwnSystemForm, ShopifyForm

# A test that has waited longer than this has no delivery role to run it.
MAX_TEST_WAIT = timedelta(minutes=1)


@require_safe
def overview(request: SignedIn) -> HttpResponse:
    current = Count("store__orders", filter=Q(store__orders__replaced=False))
    links = list(stores.store_links(request.user).annotate(order_count=current).order_by("pk"))
    context = {
        "links": links,
        "working": any(map(_is_working, links)),
        "overdue": timezone.now() - MAX_TEST_WAIT,
    }
    return render(request, "stores/overview.html", context)


def _is_working(link: StoreLink) -> bool:
    syncing = not (link.synced_at or link.problem or link.test_problem)
    return link.enabled and (syncing or not link.tested_at)


@require_form
def edit(request: SignedIn, pk: int | None = None, kind: str = "") -> HttpResponse:
    require_admin(request.user)
    link = None if pk is None else stores.access_link(request.user, pk)
    kind = link.kind if link else kind
    form_class = ShopifyForm if kind == StoreLink.Kind.SHOPIFY else OwnSystemForm
    form = form_class(request.POST if request.method == "POST" else None, link)
    if form.is_valid():
        try:
            stores.save_store_link(actor=request.user, pk=pk, values=form.values() | {"kind": kind})
        except (Conflict, Invalid) as refusal:
            show_refusal(form, refusal)
        else:
            return redirect("stores")
    context = {"form": form, "link": link, "kind": kind}
    return render(request, "stores/edit.html", context, status=400 if form.errors else 200)


@require_POST
def test_connection(request: SignedIn, pk: int) -> HttpResponse:
    stores.request_test(actor=request.user, pk=pk)
    return redirect("stores")
