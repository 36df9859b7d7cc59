"""Typed text is kept on the server, for its author only, until it is sent."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from core.errors import TooLarge
from desk.lifecycle import refuse_if_erased
from tickets.models import Ticket
from workbench.models import TypedText
from workbench.ticket.composer import Composer

MAX_KEPT_CHARS = 200_000


def load(user: User, ticket: Ticket) -> Composer:
    return next((Composer(**values) for values in _kept(ticket.pk, user.pk)), Composer())


def _kept(ticket_id: UUID, user_id: int) -> QuerySet[TypedText, Any]:
    own = TypedText.objects.filter(ticket_id=ticket_id, user_id=user_id)
    return own.values_list("values", flat=True)


def keep(user: User, ticket: Ticket, composer: Composer) -> None:
    refuse_if_erased(ticket)
    if not composer.worth_keeping:
        if _kept(ticket.pk, user.pk):
            TypedText.objects.filter(ticket=ticket, user=user).delete()
        return
    values = composer.to_json()
    if len(str(values)) > MAX_KEPT_CHARS:
        detail = _("This is too long to be saved. The limit is %d characters.") % MAX_KEPT_CHARS
        raise TooLarge("TOO_LARGE", detail, field="body")
    TypedText.objects.bulk_create(
        [TypedText(ticket=ticket, user=user, values=values)],
        update_conflicts=True,
        unique_fields=["ticket", "user"],
        update_fields=["values", "saved_at"],
    )
