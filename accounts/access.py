from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import Membership, Team, User
from accounts.roles import Perm, Role
from audit.trail import denied
from core.database.prepared import first, prepared_objects
from core.errors import Forbidden, Invalid
from core.ids import new_id
from core.inputs import clean_line
from core.money import to_minor

__all__ = [
    "Perm",
    "access_team",
    "amount_limit",
    "can",
    "forget_remembered",
    "require",
    "require_admin",
    "require_anywhere",
    "system_user",
    "teams_with",
    "users_with",
]

SYSTEM_EMAIL = "system@signoff.invalid"


def teams_with(user: User, perm: str) -> list[int]:
    return user.grants.get(perm, [])


def can(user: User, perm: str, team_id: int) -> bool:
    return team_id in teams_with(user, perm)


def require(user: User, perm: str, team_id: int) -> None:
    if not can(user, perm, team_id):
        raise denied(Forbidden(), actor=user, perm=perm, team_id=team_id)


def require_anywhere(user: User, perm: str) -> None:
    """For what belongs to no one team. An admin passes even before the first team exists."""
    if perm not in user.grants:
        raise denied(Forbidden(), actor=user, perm=perm)


def require_admin(user: User) -> None:
    if not (user.is_active and user.is_superuser):
        raise denied(Forbidden(), actor=user, perm="admin")


def forget_remembered(actor: User) -> None:
    """Call this in the transaction that changes something kept by `User.remembered`."""
    actor.grants_version = new_id()
    User.objects.update(grants_version=actor.grants_version)


def access_team(user: User, perm: str, slug: str = "") -> Team:
    """The named team, or else the oldest in which the user holds `perm`."""
    require_anywhere(user, perm)
    slug = clean_line(slug, field="team", limit=50, required=False)
    teams = _teams(teams_with(user, perm))
    team = next((each for each in teams if slug in ("", each.slug)), None)
    if team is None:
        refusal = Invalid("UNKNOWN_TEAM", _("team is not one of your teams."), field="team")
        raise denied(refusal, actor=user, perm=perm)
    return team


@prepared_objects(Team)
def _teams(team_ids: list[int]) -> QuerySet[Team]:
    return Team.objects.filter(pk__among=team_ids).order_by("pk")


@prepared_objects(User)
def users_with(value: object, *, field: str) -> QuerySet[User]:
    return User.objects.filter(**{field: value})


def amount_limit(user: User, team_id: int, currency: str) -> int | None:
    """The most, in minor units, that the user may approve on one order. None is no limit."""
    if user.is_superuser:
        return None
    roles = user.memberships.filter(team_id=team_id, role__in=[Role.AGENT, Role.SUPERVISOR])
    most = 0
    for membership in roles.select_related("team"):
        limits = _limits_of(membership)
        if limits is None:
            return None
        most = max(most, to_minor(limits.get(currency, 0), currency))
    return most


def _limits_of(membership: Membership) -> dict[str, str] | None:
    if membership.limits is not None or membership.role == Role.SUPERVISOR:
        return membership.limits
    return membership.team.agent_limits


def system_user() -> User:
    """Who commands and incoming mail act as. It cannot sign in and cannot approve anything."""
    if user := first(users_with(SYSTEM_EMAIL, field="email")):
        return user
    defaults = {"name": "Signoff", "is_system": True, "is_superuser": True, "password": "!"}
    return User.objects.get_or_create(email=SYSTEM_EMAIL, defaults=defaults)[0]
