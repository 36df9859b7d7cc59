from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.password_validation import validate_password
from django.db.models import JSONField, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminPasswordWidget

from accounts import members, tokens
from accounts.models import ApiToken, Membership, Team, User
from accounts.service_admin import ServiceAdmin, actor_of


class UserForm(forms.ModelForm):
    new_password = forms.CharField(
        label=_("New password"),
        required=False,
        strip=False,
        validators=[validate_password],
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_("Leave empty to keep the password, or for single sign-on."),
    )

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()


@admin.register(User)
class UserAdmin(ServiceAdmin):
    form = UserForm
    fields = ["email", "name", "new_password", "is_active", "is_superuser"]
    list_display = ["email", "name", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active"]
    search_fields = ["email", "name"]
    ordering = ["email"]
    actions = ["reset_second_factor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.people().order_by("email")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["email"] if obj else ["is_active"]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        actor, name, is_admin = actor_of(request), obj.name, obj.is_superuser
        if change:
            members.update_user(
                actor=actor, user=obj, name=name, admin=is_admin, active=obj.is_active
            )
        else:
            obj.pk = members.create_user(actor=actor, email=obj.email, name=name, admin=is_admin).pk
        if password := form.cleaned_data["new_password"]:
            members.set_password(actor=actor, user=obj, password=password)

    @admin.action(description=_("Remove the second factor"))
    def reset_second_factor(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            members.reset_second_factor(actor=actor_of(request), user=user)


@admin.register(Team)
class TeamAdmin(ServiceAdmin):
    fields = ["slug", "name", "agent_limits"]
    list_display = ["name", "slug"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        actor = actor_of(request)
        team = obj if change else members.create_team(actor=actor, slug=obj.slug, name=obj.name)
        members.update_team(actor=actor, team=team, name=obj.name, agent_limits=obj.agent_limits)
        obj.pk = team.pk


class LimitsField(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        """No limits of its own is an empty box, not the word null."""
        return "" if value is None else super().prepare_value(value)


@admin.register(Membership)
class MembershipAdmin(ServiceAdmin):
    formfield_overrides = {JSONField: {"form_class": LimitsField}}
    fields = ["user", "team", "role", "limits"]
    list_display = ["user", "team", "role"]
    list_filter = ["team", "role"]
    list_select_related = ["user", "team"]
    search_fields = ["user__email", "user__name"]
    ordering = ["user__email", "team__name", "role"]
    autocomplete_fields = ["user"]
    actions = ["revoke"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["user", "team", "role"] if obj else []

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        obj.pk = members.grant_role(
            actor=actor_of(request), user=obj.user, team=obj.team, role=obj.role, limits=obj.limits
        ).pk

    @admin.action(description=_("Revoke the selected roles"))
    def revoke(self, request: HttpRequest, roles: QuerySet[Membership]) -> None:
        for each in roles:
            members.revoke_role(
                actor=actor_of(request), user=each.user, team=each.team, role=each.role
            )


@admin.register(ApiToken)
class ApiTokenAdmin(ServiceAdmin):
    """Tokens are made with `signoff create_token`, which can show the secret once."""

    list_display = ["__str__", "user", "created_at", "expires_at", "revoked_at"]
    list_select_related = ["user"]
    actions = ["revoke"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description=_("Revoke the selected tokens"))
    def revoke(self, request: HttpRequest, selected: QuerySet[ApiToken]) -> None:
        for token in selected:
            tokens.revoke_token(actor=actor_of(request), token=token)
        messages.success(request, _("The tokens no longer work."))
