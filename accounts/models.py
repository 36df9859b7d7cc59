from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, TypeVar, cast

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import Group, PermissionsMixin
from django.contrib.sessions.base_session import AbstractBaseSession
from django.core.cache import caches
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from guardian.core import ObjectPermissionChecker
from guardian.models import UserObjectPermissionBase

from accounts.roles import Perm, Role
from core.ids import new_id

Granted = TypeVar("Granted")


class UserManager(BaseUserManager["User"]):
    def people(self) -> models.QuerySet["User"]:
        return self.filter(is_system=False)

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.people().get(email=(username or "").lower())


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(_("email"), unique=True)
    name = models.CharField(_("name"), max_length=120, blank=True)
    is_active = models.BooleanField(_("active"), default=True)
    is_system = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    grants_version = models.UUIDField(default=new_id, editable=False)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")
        constraints = [
            models.CheckConstraint(condition=models.Q(email=Lower("email")), name="email_is_lower")
        ]

    def __str__(self) -> str:
        return self.name or self.email

    def get_full_name(self) -> str:
        return str(self)

    @cached_property
    def grants(self) -> dict[str, list[int]]:
        """The ids of the teams in which this user holds each permission."""
        return self.remembered("teams", self._ask_guardian) if self.is_active else {}

    def _ask_guardian(self) -> dict[str, list[int]]:
        teams = Team.objects.order_by("pk")
        if self.is_superuser:
            return {perm: [team.pk for team in teams] for perm in Perm.values}
        checker = ObjectPermissionChecker(self)
        if teams:
            checker.prefetch_perms(teams)
        grants: dict[str, list[int]] = {}
        for team in teams:
            for perm in checker.get_perms(team):
                grants.setdefault(perm, []).append(team.pk)
        return grants

    def remembered(self, name: str, read: Callable[[], Granted]) -> Granted:
        """Asking guardian takes longer than most requests, so keep its answer until it changes."""
        key = f"grants:{name}:{self.pk}:{self.is_superuser}:{self.grants_version}"
        return cast(Granted, caches["local"].get_or_set(key, read))

    def grants_changed(self) -> None:
        """Call this in the transaction that gives this user a grant or takes one away."""
        self.grants_version = new_id()
        self.save(update_fields=["grants_version"])
        self.__dict__.pop("grants", None)

    @property
    def is_staff(self) -> bool:
        """Who may open the admin. Each of its pages then applies the ordinary permissions."""
        return self.is_superuser or bool({Perm.SUPERVISE, Perm.EDIT_KNOWLEDGE} & set(self.grants))


def default_agent_limits() -> dict[str, str]:
    return {"USD": "100", "EUR": "100", "GBP": "100", "CNY": "700"}


class Team(models.Model):
    slug = models.SlugField(_("slug"), unique=True)
    name = models.CharField(_("name"), max_length=120)
    # Holds every member, so that one guardian grant opens a document to the whole team.
    group = models.OneToOneField(Group, on_delete=models.PROTECT, editable=False)
    agent_limits = models.JSONField(
        _("agents' amount limits"),
        default=default_agent_limits,
        blank=True,
        help_text=_(
            "The most that an agent may approve on one order, by currency. "
            "A currency that is not listed needs a supervisor."
        ),
    )

    class Meta:
        verbose_name = _("team")
        verbose_name_plural = _("teams")
        ordering = ["name"]
        permissions = Perm.choices  # type: ignore[assignment]

    def __str__(self) -> str:
        return self.name


class TeamGrant(UserObjectPermissionBase):
    """Guardian's grant on a team. Written only from memberships, by `accounts.members`."""

    content_object = models.ForeignKey(Team, on_delete=models.CASCADE)


class Membership(models.Model):
    user = models.ForeignKey(User, models.CASCADE, "memberships", verbose_name=_("user"))
    team = models.ForeignKey(Team, models.CASCADE, "memberships", verbose_name=_("team"))
    role = models.CharField(_("role"), max_length=20, choices=Role)
    limits = models.JSONField(
        _("amount limits"),
        null=True,
        blank=True,
        help_text=_('For example {"USD": "250"}. Leave empty for the role\'s default.'),
    )

    class Meta:
        verbose_name = _("role")
        verbose_name_plural = _("roles")
        constraints = [models.UniqueConstraint(fields=["user", "team", "role"], name="role_once")]

    def __str__(self) -> str:
        return f"{self.user} · {self.team} · {self.get_role_display()}"


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, "tokens", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=120, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"))
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name or f"#{self.pk}"


class Session(AbstractBaseSession):
    """`session_key` holds a hash of the cookie, so a copy of the database signs nobody in."""

    session_key = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="sessions")
