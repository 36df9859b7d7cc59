from collections.abc import Callable
from typing import Any

from csp.decorators import csp_update
from django.contrib.admin import autodiscover
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from unfold.sites import UnfoldAdminSite

from accounts.service_admin import ServiceAdmin
from audit.trail import denied
from core.errors import Forbidden


class SignoffAdminSite(UnfoldAdminSite):
    index_template = "admin/sections.html"
    index_title = _("Admin")

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        # Libraries register admins that write past our services and audit log.
        if admin_class and issubclass(admin_class, ServiceAdmin):
            super().register(model_or_iterable, admin_class, **options)

    def get_urls(self) -> list[Any]:
        # Found only now, since commands and workers need none of what the admin's pages import.
        autodiscover()
        return super().get_urls()

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Callable[..., Any]:
        # The admin's theme evaluates its attributes as script. It shows no customer text.
        relaxed = {
            "script-src": ["'self'", "'unsafe-eval'"],
            "style-src": ["'self'", "'unsafe-inline'"],
        }
        return csp_update(relaxed)(super().admin_view(view, cacheable))

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one way in, with its throttling and second factor."""
        if request.user.is_authenticated and not self.has_permission(request):
            raise denied(Forbidden(), actor=request.user, perm="admin")
        return redirect_to_login(request.GET.get("next", "/admin/"))

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Likewise one way to change a password."""
        return redirect("account_change_password")

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Pages are grouped by purpose on the first page, not by app."""
        return redirect("admin:index")
