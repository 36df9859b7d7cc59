"""Saved views: everybody keeps their own, and supervisors keep the team's."""

from collections.abc import Collection, Mapping

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.access import (
    Perm,
    access_team,
    can,
    forget_remembered,
    require_anywhere,
    teams_with,
)
from accounts.models import User
from audit.trail import denied, record, service
from core.database import advisory_lock
from core.errors import Forbidden, Invalid, NotFound
from core.inputs import clean_choice, clean_line
from tickets.filters import FILTERS, conditions_of
from tickets.inbox import MAX_QUERY_CHARS, VIEWS
from tickets.models import SavedView

MAX_VIEWS_EACH = 20
MAX_NAME_CHARS = 40


def views_of(user: User) -> list[SavedView]:
    return user.remembered("views", lambda: list(_visible(user).select_related("team")))


def _visible(user: User) -> QuerySet[SavedView]:
    teams = teams_with(user, Perm.VIEW_TICKETS)
    return SavedView.objects.filter(Q(owner=user, team=None) | Q(team_id__in=teams))


def may_delete(user: User, saved: SavedView) -> bool:
    return saved.team_id is None or can(user, Perm.SUPERVISE, saved.team_id)


@service
def save_view(
    *, actor: User, name: str, view: str, filters: Mapping[str, str], team: str = ""
) -> SavedView:
    """Saving under a name that you have used replaces that view. `team` shares it."""
    require_anywhere(actor, Perm.WORK_TICKETS)
    name = clean_line(name, field="name", limit=MAX_NAME_CHARS)
    filters = {
        clean_choice(each, ("q", *FILTERS), field="filters"): clean_line(
            value, field=each, limit=MAX_QUERY_CHARS
        )
        for each, value in filters.items()
    }
    conditions_of(filters)
    fields = {
        "view": clean_choice(view, VIEWS, field="view"),
        "filters": filters,
        "team": access_team(actor, Perm.SUPERVISE, team) if team else None,
    }
    advisory_lock("saved views")
    own = SavedView.objects.filter(owner=actor)
    if own.exclude(name=name).count() >= MAX_VIEWS_EACH:
        raise Invalid("TOO_MANY", _("You can keep %d views. Delete one first.") % MAX_VIEWS_EACH)
    if (earlier := own.filter(name=name).first()) and not may_delete(actor, earlier):
        raise denied(Forbidden(), actor=actor, target=earlier, perm=Perm.SUPERVISE)
    saved, _new = SavedView.objects.update_or_create(owner=actor, name=name, defaults=fields)
    record("view.saved", actor=actor, target=saved)
    forget_remembered(actor)
    return saved


@service
def delete_view(*, actor: User, view_id: int) -> None:
    saved = _visible(actor).filter(pk=view_id).first()
    if saved is None:
        raise denied(NotFound(), actor=actor)
    if not may_delete(actor, saved):
        raise denied(Forbidden(), actor=actor, target=saved, perm=Perm.SUPERVISE)
    record("view.deleted", actor=actor, target=saved)
    saved.delete()
    forget_remembered(actor)


def erase_views(actor: User, addresses: Collection[str]) -> None:
    """Those that name an erased customer."""
    for address in addresses:
        naming = Q(filters__icontains=address) | Q(name__icontains=address)
        if SavedView.objects.filter(naming).delete()[0]:
            forget_remembered(actor)
