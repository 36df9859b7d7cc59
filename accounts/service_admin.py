from typing import Any

from django import forms
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from accounts.models import User
from audit.trail import audited
from core.errors import Conflict, Invalid, Refusal


def actor_of(request: HttpRequest | Any) -> User:
    """The signed-in user of a view that the login middleware or DRF has already guarded."""
    user = request.user
    assert isinstance(user, User)
    return user


class ServiceAdmin(ModelAdmin):
    """An admin whose `save_model` calls a service. Open to holders of `perm`, else to admins."""

    perm = ""
    # The theme renders the headings again for every row, so a row costs half a millisecond.
    list_per_page = 25

    def _admits(self, request: HttpRequest, obj: Any = None) -> bool:
        user = request.user
        return isinstance(user, User) and (user.is_superuser or self.perm in user.grants)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self._admits(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._admits(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self._admits(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._admits(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        raise NotImplementedError("Call a service here, and set obj.pk when adding.")

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Outside the admin's own transaction, so that a denial survives its rollback.
        try:
            with audited():
                return super().changeform_view(request, *args, **kwargs)
        except (Invalid, Conflict) as refusal:
            # Everything was rolled back. Run the view again, with a form that fails as it did.
            request.refusal = refusal  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form_class: Any = super().get_form(request, *args, **kwargs)

        class RefusableForm(form_class):
            def full_clean(self) -> None:
                super().full_clean()
                if refusal := getattr(request, "refusal", None):
                    self.add_error(_field_of(refusal, self), refusal.detail)
                if self.errors:
                    _ask_for_secrets_again(self)

        return RefusableForm

    def ask_first(
        self, request: HttpRequest, selected: QuerySet[Any], *, question: str, effect: str
    ) -> HttpResponse | None:
        """The page on which to confirm an action, or None once it has been confirmed."""
        if "confirmed" in request.POST:
            return None
        context = {
            "selected": selected,
            "effect": effect,
            "action": request.POST["action"],
            "checkbox_name": ACTION_CHECKBOX_NAME,
        }
        return self.page(request, "admin/confirm_action.html", question, context)

    def page(
        self, request: HttpRequest, template: str, title: str, context: dict[str, Any]
    ) -> HttpResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, shared | context)


def _field_of(refusal: Refusal, form: forms.BaseForm) -> str | None:
    """A secret X is typed into the field new_X."""
    shown = {field.name for field in form.visible_fields()}
    names = (refusal.field, f"new_{refusal.field}", refusal.field.removesuffix("_id"))
    return next((name for name in names if name in shown), None)


def _ask_for_secrets_again(form: forms.BaseForm) -> None:
    """A secret is never sent back, and its empty box would otherwise keep the old one unnoticed."""
    for name, field in form.fields.items():
        if isinstance(field.widget, forms.PasswordInput) and form.cleaned_data.get(name):
            form.add_error(name, _("Nothing was saved, so enter this again."))
