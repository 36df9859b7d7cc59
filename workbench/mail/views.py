from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.errors import Conflict, Invalid
from intake import inbound
from intake.access import supervised_mailboxes
from intake.originals import read_original
from workbench.mail.overview import mail_overview, sandbox_entries
from workbench.pages import SignedIn


@require_safe
def overview(request: SignedIn) -> HttpResponse:
    context = {"overview": mail_overview(actor=request.user), **_mailboxes(request)}
    return render(request, "mail/overview.html", context)


@require_safe
def mailboxes(request: SignedIn) -> HttpResponse:
    return render(request, "mail/mailboxes.html", _mailboxes(request))


def _mailboxes(request: SignedIn) -> dict[str, object]:
    shown = list(supervised_mailboxes(request.user).select_related("team"))
    testing = any(mailbox.awaits_test for mailbox in shown)
    return {"mailboxes": shown, "testing": testing, "sandbox": settings.SANDBOX}


@require_POST
def retry(request: SignedIn, mail_id: UUID) -> HttpResponse:
    address = request.POST.get("customer_email", "")
    try:
        mail = inbound.retry_mail(actor=request.user, mail_id=mail_id, customer_email=address)
    except (Conflict, Invalid) as refusal:
        messages.error(request, refusal.detail)
    else:
        messages.success(request, mail.get_status_display())
    return redirect("mail")


@require_POST
def dismiss(request: SignedIn, mail_id: UUID) -> HttpResponse:
    inbound.dismiss_mail(actor=request.user, mail_id=mail_id)
    messages.success(request, _("Dismissed"))
    return redirect("mail")


@require_safe
def original(request: SignedIn, message_id: UUID) -> HttpResponse:
    found = read_original(actor=request.user, message_id=message_id)
    return render(request, "mail/original.html", vars(found))


@require_safe
def whole_text(request: SignedIn, message_id: UUID) -> HttpResponse:
    found = read_original(actor=request.user, message_id=message_id)
    return render(request, "mail/whole_text.html", {"text": found.parsed.full_text})


@require_safe
def sandbox(request: SignedIn) -> HttpResponse:
    return render(request, "mail/sandbox.html", {"entries": sandbox_entries(actor=request.user)})
