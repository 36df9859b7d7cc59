"""How django-allauth behaves here. There is no sign-up: an admin creates every account."""

from base64 import urlsafe_b64encode
from collections.abc import Callable
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.auth_backends import AuthenticationBackend
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.utils import is_mfa_enabled
from cryptography.fernet import Fernet
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from accounts.access import users_with
from accounts.invitations import can_send_mail
from accounts.models import User
from core.errors import Forbidden
from core.middleware import refuse


class Backend(AuthenticationBackend):
    def get_user(self, user_id: int) -> User | None:
        return next((user for user in users_with(user_id, field="pk") if user.is_active), None)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse | None:
        if user.is_system:
            return self.respond_user_inactive(request, user)
        return super().pre_login(request, user, **options)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if can_send_mail():
            super().send_password_reset_mail(user, email, context)


class SecondFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return self._cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return self._cipher().decrypt(encrypted_text).decode()

    def can_delete_authenticator(self, authenticator: Any) -> bool:
        return not settings.REQUIRE_SECOND_FACTOR

    def _cipher(self) -> Fernet:
        key = salted_hmac("signoff.second-factor", "", algorithm="sha256").digest()
        return Fernet(urlsafe_b64encode(key))


class RequireSecondFactor:
    """Keeps a signed-in browser on the enrolment pages until it has a second factor."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not (settings.REQUIRE_SECOND_FACTOR and self._must_enrol(request)):
            return self.get_response(request)
        if request.path.startswith("/api/"):
            detail = _("Set up a second factor first.")
            return refuse(request, Forbidden("SECOND_FACTOR_REQUIRED", detail))
        return redirect("mfa_activate_totp")

    def _must_enrol(self, request: HttpRequest) -> bool:
        if request.path.startswith(("/accounts/", "/language/")):
            return False
        if not request.user.is_authenticated or request.session.get("enrolled"):
            return False
        if is_mfa_enabled(request.user):
            request.session["enrolled"] = True
        return "enrolled" not in request.session
