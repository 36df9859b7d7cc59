"""Asking a customer how we did, by a link at the foot of the reply that completes their ticket."""

from collections.abc import Collection
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.access import Perm, require, require_anywhere, teams_with
from accounts.models import User
from ai_runs.models import AIRun, Confirmation
from audit.trail import record, service
from core.errors import Conflict, NotFound
from core.inputs import clean_choice
from core.text.language import language_of
from delivery.models import RatedTeam, Rating
from tickets.models import Action, Message
from tickets.states import COMMITTED, Status

LINK_DAYS = 30
# Each change is an audit event, and whoever holds the link has not signed in.
MAX_TIMES_RATED = 20


@service
def set_ratings(*, actor: User, team_id: int, enabled: bool) -> None:
    require(actor, Perm.SUPERVISE, team_id)
    if not enabled:
        RatedTeam.objects.filter(team_id=team_id).delete()
    elif customers_can_reach_us():
        RatedTeam.objects.get_or_create(team_id=team_id)
    else:
        detail = _("Set SIGNOFF_PUBLIC_URL to an address that customers can open.")
        raise Conflict("NO_PUBLIC_URL", detail)
    record("ratings.set", actor=actor, team_id=team_id, enabled=enabled)


def rated_teams(team_ids: Collection[int]) -> set[int]:
    return set(RatedTeam.objects.filter(team_id__in=team_ids).values_list("pk", flat=True))


def customers_can_reach_us() -> bool:
    return urlsplit(settings.PUBLIC_URL).hostname not in (None, "localhost", "127.0.0.1", "::1")


def offer(reply: Action) -> None:
    """Settle whether this attempt at sending the reply asks for a rating."""
    if _should_ask(reply):
        chinese = (reply.ticket.language or language_of(reply.text)).startswith("zh")
        fields = {"origin": _origin(reply), "language": "zh-hans" if chinese else "en"}
        Rating.objects.update_or_create(reply=reply, defaults=fields | {"asked_at": timezone.now()})
    elif reply.attempt > 1:
        Rating.objects.filter(reply=reply, score="").delete()


def footer(reply: Action) -> str:
    """What follows the approved text in the mail. The copy for the Sent folder gets the same."""
    rating = Rating.objects.filter(reply=reply).first() if customers_can_reach_us() else None
    if rating is None:
        return ""
    path = reverse("rate", args=[_signer().sign(rating.key.hex)])
    with translation.override(rating.language):
        return f"\n\n{_('How did we do? Rate this answer:')}\n{settings.PUBLIC_URL}{path}"


def rating_for(token: str, *, lock: bool = False) -> Rating:
    """A link that is forged, expired or erased is refused in one and the same way."""
    try:
        key = UUID(_signer().unsign(token))
    except BadSignature:
        raise NotFound() from None
    live = Rating.objects.filter(
        asked_at__gt=timezone.now() - timedelta(LINK_DAYS), times_rated__lt=MAX_TIMES_RATED
    )
    rating = (live.select_for_update() if lock else live).filter(key=key).first()
    if rating is None:
        raise NotFound()
    return rating


@service
def rate(*, token: str, score: str) -> Rating:
    rating = rating_for(token, lock=True)
    if clean_choice(score, Rating.Score.values, field="score") != rating.score:
        rating.score, rating.rated_at = score, timezone.now()
        rating.times_rated += 1
        rating.save()
        # Without the score, since the log outlives an erasure.
        record("reply.rated", actor=None, target=rating.reply)
    return rating


def ratings_for(actor: User, *, scores: Collection[str] = Rating.Score.values) -> QuerySet[Rating]:
    require_anywhere(actor, Perm.VIEW_REPORTS)
    teams = teams_with(actor, Perm.VIEW_REPORTS)
    given = Rating.objects.filter(score__in=scores, reply__ticket__team_id__in=teams)
    return given.select_related("reply__ticket").order_by("-rated_at")


def export_ratings(ticket_id: UUID) -> list[object]:
    own = Rating.objects.filter(reply__ticket_id=ticket_id).order_by("pk")
    return list(own.values("reply_id", "asked_at", "score", "rated_at"))


def erase_ratings(ticket_ids: Collection[UUID]) -> None:
    Rating.objects.filter(reply__ticket_id__in=ticket_ids).delete()


def _signer() -> Signer:
    return Signer(salt="rating", sep=".")


def _should_ask(reply: Action) -> bool:
    ticket = reply.ticket
    # Somebody in Cc could rate in the customer's place.
    to_the_customer = reply.kind == Action.Kind.REPLY and not reply.cc
    done = ticket.status == Status.COMPLETED and not (ticket.spam or ticket.imported_at)
    if not (to_the_customer and done and customers_can_reach_us()):
        return False
    later = ticket.actions.filter(kind=reply.kind, pk__gt=reply.pk, status__in=COMMITTED)
    return (
        bool(rated_teams([ticket.team_id]))
        and not later.exists()
        and ticket.messages.filter(author=Message.Author.CUSTOMER).exists()
    )


def _origin(reply: Action) -> str:
    if reply.approved_by_id is None:
        return Rating.Origin.AUTO_SENT
    if reply.run_id is None:
        return Rating.Origin.HAND_WRITTEN
    decision = Confirmation.objects.filter(ticket_id=reply.ticket_id, reply=reply)
    edited = decision.values_list("edited", flat=True).first()
    if edited is None:  # A draft's text, sent after an undo or a rejection.
        drafted = (AIRun.objects.get(pk=reply.run_id).suggestion or {}).get("draft_reply", "")
        edited = drafted.split() != reply.payload["body"].split()
    return Rating.Origin.EDITED if edited else Rating.Origin.UNCHANGED
