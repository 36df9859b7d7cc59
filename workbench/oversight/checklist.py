from dataclasses import dataclass

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import require_admin
from accounts.models import Membership
from intake.history.models import ImportKey
from integrations.health import connected_mailboxes
from integrations.models import Mailbox
from knowledge.availability import in_force
from knowledge.models import Version
from shop.models import Order
from workbench.evals.rehearsal import has_rehearsed
from workbench.pages import SignedIn


@dataclass(frozen=True)
class Step:
    done: bool
    title: str
    how: str
    url_name: str = ""
    button: str = ""


def steps() -> list[Step]:
    has_mailbox = Mailbox.objects.exists()
    return [
        Step(
            Membership.objects.exists(),
            _("Add your team"),
            _("Create an account for each colleague, then give it a role in a team."),
            "admin:index",
            _("Add people"),
        ),
        Step(
            Version.objects.filter(in_force()).exists(),
            _("Import your policies"),
            _("Drafts come only from these: Markdown, Word, PDF, HTML or a sheet of questions."),
            "upload_documents",
            _("Import"),
        ),
        Step(
            Order.objects.exists(),
            _("Load your orders"),
            _("Drafts and refunds rest on them. Load your shop's export as it comes."),
            "load_orders",
            _("Load orders"),
        ),
        Step(
            ImportKey.objects.exists(),
            _("Import your history"),
            _("Optional. Past tickets from your mailbox, Zendesk or Freshdesk."),
            "import_history",
            _("Import"),
        ),
        Step(
            settings.MODEL_PROVIDER != "quote",
            _("Choose a model"),
            _(
                "Optional. Until then, drafts quote the policy word for word. Set "
                "SIGNOFF_MODEL_PROVIDER and SIGNOFF_MODEL_API_KEY, then restart."
            ),
        ),
        Step(
            has_rehearsed(),
            _("Rehearse on past tickets"),
            _("Optional. See what Signoff would have drafted, and which policies are missing."),
            "new_rehearsal",
            _("Rehearse"),
        ),
        Step(
            connected_mailboxes().exists(),
            _("Connect a mailbox"),
            _("Its mail becomes tickets, and approved replies leave through it."),
            # An import has added its address already, with no servers.
            f"admin:integrations_mailbox_{'changelist' if has_mailbox else 'add'}",
            _("Mailboxes") if has_mailbox else _("Add a mailbox"),
        ),
    ]


@require_safe
def checklist(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    shown = steps()
    to_do = next((step for step in shown if step.url_name and not step.done), None)
    return render(request, "oversight/checklist.html", {"steps": shown, "next": to_do})
