from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import JSONField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldBooleanSwitchWidget

from accounts import invitations, members, tokens
from accounts.models import ApiToken, Membership, Team, User
from accounts.roles import Role
from accounts.service_admin import ServiceAdmin, actor_of
from core.errors import Invalid


class NewUserForm(forms.ModelForm):
    team = forms.ModelChoiceField(
        Team.objects.all(),
        label=_("Team"),
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text=_("More teams and roles can be given later, under Roles."),
    )
    role = forms.ChoiceField(
        label=_("Role"), choices=Role.choices, required=False, widget=UnfoldAdminSelectWidget
    )
    by_mail = forms.BooleanField(
        label=_("Mail the invitation"),
        required=False,
        initial=True,
        widget=UnfoldBooleanSwitchWidget,
        help_text=_("They choose their own password. You also get the link, to copy."),
    )

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()


@admin.register(User)
class UserAdmin(ServiceAdmin):
    list_display = ["email", "name", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active"]
    search_fields = ["email", "name"]
    ordering = ["email"]
    actions = ["invite_by_mail", "invite_by_link", "reset_second_factor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.people().order_by("email")

    def get_form(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        return super().get_form(request, obj, **options, **({} if obj else {"form": NewUserForm}))

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj:
            return ["email", "name", "is_active", "is_superuser"]
        by_mail = ["by_mail"] if invitations.can_send_mail() else []
        return ["email", "name", "team", "role", "is_superuser", *by_mail]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["email"] if obj else []

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        actor, name, is_admin = actor_of(request), obj.name, obj.is_superuser
        if change:
            members.update_user(
                actor=actor, user=obj, name=name, admin=is_admin, active=obj.is_active
            )
            return
        user = members.create_user(actor=actor, email=obj.email, name=name, admin=is_admin)
        if team := form.cleaned_data["team"]:
            members.grant_role(actor=actor, user=user, team=team, role=form.cleaned_data["role"])
        obj.pk = user.pk

    def response_add(self, request: HttpRequest, obj: User, *args: Any, **kwargs: Any) -> Any:
        if "_popup" in request.POST:
            return super().response_add(request, obj, *args, **kwargs)
        return self._invite(request, User.objects.filter(pk=obj.pk), "by_mail" in request.POST)

    @admin.action(description=_("Mail a link to set a password"))
    def invite_by_mail(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        return self._invite(request, users, by_mail=True)

    @admin.action(description=_("Copy a link to set a password"))
    def invite_by_link(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        return self._invite(request, users, by_mail=False)

    def _invite(self, request: HttpRequest, users: QuerySet[User], by_mail: bool) -> HttpResponse:
        """The links are shown once, and kept nowhere."""
        actor, site_url, made = actor_of(request), request.build_absolute_uri("/"), []
        for user in users:
            try:
                made.append(
                    invitations.invite(actor=actor, user=user, site_url=site_url, by_mail=by_mail)
                )
            except Invalid as refusal:
                messages.error(request, refusal.detail)
        context = {
            "invitations": made,
            "days": invitations.VALID_FOR.days,
            "can_send_mail": invitations.can_send_mail(),
        }
        return self.page(request, "admin/invitations.html", gettext("Invitations"), context)

    @admin.action(description=_("Remove the second factor"))
    def reset_second_factor(self, request: HttpRequest, users: QuerySet[User]) -> Any:
        question = gettext("Remove the second factor of these people?")
        effect = gettext("They are signed out, and their password alone then lets them in.")
        if page := self.ask_first(request, users, question=question, effect=effect):
            return page
        for user in users:
            members.reset_second_factor(actor=actor_of(request), user=user)
        messages.success(request, _("The second factor is removed."))
        return None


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
    def revoke(self, request: HttpRequest, roles: QuerySet[Membership]) -> Any:
        question = gettext("Revoke these roles?")
        effect = gettext("Each person loses at once what the role let them see and do.")
        if page := self.ask_first(request, roles, question=question, effect=effect):
            return page
        for each in roles:
            members.revoke_role(
                actor=actor_of(request), user=each.user, team=each.team, role=each.role
            )
        messages.success(request, _("The roles are revoked."))
        return None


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
