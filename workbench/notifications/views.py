from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm, require_anywhere
from desk import notifying
from tickets.notifications import notifications_of
from workbench.pages import SignedIn, read_id

MAX_SHOWN = 100


@require_safe
def notifications(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.VIEW_TICKETS)
    own = notifications_of(request.user).select_related("ticket", "by")
    context = {
        "notifications": own.order_by("-read_at", "-created_at")[:MAX_SHOWN],
        "settings": notifying.settings_of(request.user),
        "works": Perm.WORK_TICKETS in request.user.grants,
    }
    return render(request, "notifications/list.html", context)


@require_POST
def unread(request: SignedIn) -> HttpResponse:
    """Each page asks after it has loaded. Those about the ticket that it shows are now read."""
    if shown := request.POST.get("ticket"):
        notifying.mark_read(actor=request.user, ticket_id=read_id(shown, field="ticket"))
    return JsonResponse({"unread": notifying.unread_count(request.user)})


@require_POST
def mark_read(request: SignedIn) -> HttpResponse:
    """Only those that the page listed: a newer one has not been seen."""
    ids = [read_id(each, field="ids") for each in request.POST.getlist("ids")]
    notifying.mark_read(actor=request.user, ids=ids)
    return redirect("notifications")


@require_POST
def change_settings(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.WORK_TICKETS)
    given = {name: name in request.POST for name in ("away", "notify_by_mail")}
    notifying.change_settings(actor=request.user, **given)
    messages.success(request, _("Settings saved."))
    return redirect("notifications")
