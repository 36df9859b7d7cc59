"""Users, teams and roles. Only an admin changes them."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.contrib.auth.models import Group
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import slug_re
from django.utils import timezone
from django.utils.translation import gettext as _
from guardian.shortcuts import assign_perm

from accounts.access import require_admin
from accounts.models import Membership, Team, TeamGrant, User
from accounts.roles import ROLE_PERMS, Role
from audit.trail import record, service
from core.errors import Conflict, Invalid
from core.inputs import clean_choice, clean_email, clean_line
from core.money import clean_currency, to_major, to_minor


@service
def create_team(*, actor: User, slug: str, name: str = "") -> Team:
    require_admin(actor)
    if len(slug) > 50 or not slug_re.match(slug):
        detail = _("A slug has up to 50 letters, digits, hyphens and underscores.")
        raise Invalid("INVALID_SLUG", detail, field="slug")
    if Team.objects.filter(slug__iexact=slug).exists():
        raise Conflict("TEAM_EXISTS", _("A team with this slug exists already."), field="slug")
    team = Team.objects.create(
        slug=slug,
        name=clean_line(name or slug.title(), field="name", limit=120),
        group=Group.objects.create(name=f"team:{slug}"),
    )
    for admin in {actor, *User.objects.filter(is_superuser=True)}:
        admin.grants_changed()
    record("team.created", actor=actor, target=team)
    return team


def team_with_slug(slug: str) -> Team | None:
    """Whatever its capitals. Of older teams that differ only in those, the exact one."""
    teams = Team.objects.order_by("pk")
    return teams.filter(slug=slug).first() or teams.filter(slug__iexact=slug).first()


@service
def update_team(*, actor: User, team: Team, name: str, agent_limits: Any) -> Team:
    require_admin(actor)
    team.name = clean_line(name, field="name", limit=120)
    team.agent_limits = clean_limits(agent_limits or {}, field="agent_limits")
    team.save(update_fields=["name", "agent_limits"])
    record("team.updated", actor=actor, target=team, agent_limits=team.agent_limits)
    return team


@service
def create_user(
    *, actor: User, email: str, name: str = "", password: str | None = None, admin: bool = False
) -> User:
    """Without a password the person signs in by single sign-on, or is invited to set one."""
    require_admin(actor)
    email = clean_email(email, field="email")
    if User.objects.filter(email=email).exists():
        raise Conflict("USER_EXISTS", _("An account with this address exists."), field="email")
    name = clean_line(name, field="name", limit=120, required=False)
    user = User(email=email, name=name, is_superuser=admin)
    user.set_password(password)
    user.save()
    # The admin vouches for the address. Unverified, it would bar a second factor.
    EmailAddress.objects.create(user=user, email=email, primary=True, verified=True)
    record("user.created", actor=actor, target=user, admin=admin)
    return user


@service
def update_user(*, actor: User, user: User, name: str, admin: bool, active: bool) -> User:
    require_admin(actor)
    if user.pk == actor.pk and not (admin and active):
        raise Invalid("OWN_ACCOUNT", _("Ask another admin to demote or deactivate your account."))
    user.name = clean_line(name, field="name", limit=120, required=False)
    user.is_superuser, user.is_active = admin, active
    user.save(update_fields=["name", "is_superuser", "is_active"])
    if not active:
        user.sessions.all().delete()
        user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    user.grants_changed()
    record("user.updated", actor=actor, target=user, admin=admin, active=active)
    return user


@service
def reset_second_factor(*, actor: User, user: User) -> None:
    """For a lost phone. The person enrols again at their next sign-in."""
    require_admin(actor)
    Authenticator.objects.filter(user=user).delete()
    user.sessions.all().delete()
    record("user.second_factor_reset", actor=actor, target=user)


@service
def grant_role(*, actor: User, user: User, team: Team, role: str, limits: Any = None) -> Membership:
    require_admin(actor)
    membership, _created = Membership.objects.update_or_create(
        user=user,
        team=team,
        role=clean_choice(role, Role.values, field="role"),
        defaults={"limits": None if limits is None else clean_limits(limits)},
    )
    _apply_roles(user, team)
    data = {"team_id": team.pk, "role": role, "limits": membership.limits}
    record("role.granted", actor=actor, target=user, **data)
    return membership


@service
def revoke_role(*, actor: User, user: User, team: Team, role: str) -> None:
    require_admin(actor)
    Membership.objects.filter(user=user, team=team, role=role).delete()
    _apply_roles(user, team)
    record("role.revoked", actor=actor, target=user, team_id=team.pk, role=role)


def clean_password(password: str) -> str:
    try:
        validate_password(password)
    except ValidationError as error:
        raise Invalid("WEAK_PASSWORD", " ".join(error.messages), field="password") from None
    return password


def clean_limits(limits: Any, *, field: str = "limits") -> dict[str, str]:
    if not isinstance(limits, dict):
        detail = _('Limits map a currency to an amount, such as {"USD": "100"}.')
        raise Invalid("INVALID_LIMITS", detail, field=field)
    try:
        amounts = {clean_currency(code): str(amount) for code, amount in limits.items()}
        return {code: str(to_major(to_minor(each, code), code)) for code, each in amounts.items()}
    except Invalid as refusal:
        raise Invalid(refusal.code, refusal.detail, field=field) from None


def _apply_roles(user: User, team: Team) -> None:
    roles = user.memberships.filter(team=team).values_list("role", flat=True)
    perms = {perm for role in roles for perm in ROLE_PERMS[role]}
    TeamGrant.objects.filter(user=user, content_object=team).delete()
    for perm in perms:
        assign_perm(perm.value, user, team)
    if perms:
        user.groups.add(team.group_id)
    else:
        user.groups.remove(team.group_id)
    user.grants_changed()
