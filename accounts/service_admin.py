from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from unfold.admin import ModelAdmin

from accounts.models import User
from audit.trail import audited
from core.errors import Conflict, Invalid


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
            messages.error(request, refusal.detail)
            return HttpResponseRedirect(request.get_full_path())
