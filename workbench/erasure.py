from collections.abc import Collection
from uuid import UUID

from tickets.models import Notification
from workbench.models import Presence, TypedText


def erase_tickets(ticket_ids: Collection[UUID]) -> None:
    """Forget what people had typed and been told here. Saved replies belong to no ticket."""
    TypedText.objects.filter(ticket_id__in=ticket_ids).delete()
    Presence.objects.filter(ticket_id__in=ticket_ids).delete()
    Notification.objects.filter(ticket_id__in=ticket_ids).delete()
