from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Perm, teams_with
from accounts.models import Team
from core.errors import Conflict, Invalid
from desk import spam, tagging
from tickets.models import Ticket
from tickets.tags import split_list
from workbench.pages import SignedIn, read_id, require_form

PAGE_SIZE = 25


@require_form
def spam_page(request: SignedIn) -> HttpResponse:
    user, typed, problem = request.user, request.POST.get("sender", ""), ""
    blocks = spam.visible_blocks(user)
    if request.method == "POST":
        try:
            block = spam.block_sender(actor=user, sender=typed, team=request.POST.get("team", ""))
        except Invalid as refusal:
            problem = refusal.detail
        else:
            messages.success(request, _("%s is blocked.") % block.sender)
            return redirect("spam")
    marked = Ticket.objects.filter(spam=True, team__in=teams_with(user, Perm.VIEW_TICKETS))
    if before := request.GET.get("before"):
        marked = marked.filter(pk__lt=read_id(before, field="before"))
    tickets = list(marked.order_by("-pk")[: PAGE_SIZE + 1])
    context = {
        "tickets": tickets[:PAGE_SIZE],
        "older": len(tickets) > PAGE_SIZE and str(tickets[PAGE_SIZE - 1].pk),
        "blocks": Paginator(blocks, PAGE_SIZE).get_page(request.GET.get("blocks")),
        "teams": list(Team.objects.filter(pk__in=teams_with(user, Perm.SUPERVISE))),
        "typed": typed,
        "problem": problem,
    }
    return render(request, "tidying/spam.html", context, status=400 if problem else 200)


@require_POST
def unblock_sender(request: SignedIn, block_id: int) -> HttpResponse:
    spam.unblock_sender(actor=request.user, block_id=block_id)
    messages.success(request, _("The block is lifted."))
    return redirect("spam")


@require_POST
def tag_customer(request: SignedIn, customer_id: UUID) -> HttpResponse:
    tags, were = (split_list(request.POST.get(name, "")) for name in ("tags", "were_tags"))
    try:
        tagging.tag_customer(
            actor=request.user, customer_id=customer_id, tags=tags, expected_tags=were
        )
    except (Invalid, Conflict) as refusal:
        messages.error(request, refusal.detail)
    else:
        messages.success(request, _("Tags saved."))
    return redirect("customer", customer_id)
