"""Typed text is kept on the server, for its author only, until it is sent or handed off."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from core.database.prepared import prepared_objects
from core.errors import TooLarge
from desk.auto_send import note_typing
from desk.lifecycle import refuse_if_erased
from tickets.models import Ticket
from workbench.models import TypedText
from workbench.ticket.composer import Composer

MAX_KEPT_CHARS = 200_000


def load(user: User, ticket: Ticket) -> Composer:
    stored = (Composer(**kept.values) for kept in _kept(ticket.pk, user.pk))
    return next(stored, Composer()).without_draft().as_saved()


@prepared_objects(TypedText)
def _kept(ticket_id: UUID, user_id: int) -> QuerySet[TypedText]:
    return TypedText.objects.filter(ticket_id=ticket_id, user_id=user_id)


def keep(user: User, ticket: Ticket, composer: Composer) -> Composer:
    """Save only what this page changed, so that it never undoes what another tab saved."""
    refuse_if_erased(ticket)
    if changed := composer.unsaved_parts():
        if composer.edited:
            note_typing(ticket)
        parts = load(user, ticket).parts() | changed
        _store(user, ticket, {name: part[name] for part in parts.values() for name in part})
    return composer.as_saved()


def hand_over(ticket: Ticket, composer: Composer) -> None:
    """Leave a reply that a person has prepared for the supervisor, who may start from it."""
    TypedText.objects.filter(ticket=ticket, user=None).delete()
    if composer.edited:
        TypedText.objects.create(ticket=ticket, values=composer.as_own_text().parts()["reply"])


def handed_over(ticket: Ticket) -> Composer | None:
    """Only while nothing has been said or approved since."""
    kept = TypedText.objects.filter(ticket=ticket, user=None).first()
    since = (ticket.messages, ticket.actions)
    if kept is None or any(each.filter(created_at__gt=kept.saved_at).exists() for each in since):
        return None
    return Composer(**kept.values)


def drop_handed_over(ticket: Ticket) -> None:
    """Once a supervisor has answered, its author's own copy would only be in their way."""
    for handed in TypedText.objects.filter(ticket=ticket, user=None):
        handed.delete()
        copies = TypedText.objects.filter(ticket=ticket, values__body=handed.values["body"])
        for author in User.objects.filter(pk__in=copies.values("user")):
            keep(author, ticket, load(author, ticket).without_reply())


def _store(user: User, ticket: Ticket, values: dict[str, Any]) -> None:
    if not values:
        TypedText.objects.filter(ticket=ticket, user=user).delete()
        return
    if len(str(values)) > MAX_KEPT_CHARS:
        detail = _("This is too long to be saved. The limit is %d characters.") % MAX_KEPT_CHARS
        raise TooLarge("TOO_LARGE", detail, field="body")
    TypedText.objects.bulk_create(
        [TypedText(ticket=ticket, user=user, values=values)],
        update_conflicts=True,
        unique_fields=["ticket", "user"],
        update_fields=["values", "saved_at"],
    )
