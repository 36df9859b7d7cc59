from functools import partial
from typing import Any

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from allauth.account import signals as account
        from allauth.mfa import signals as mfa
        from django.contrib.auth import signals as auth

        # Sign-in is a library's flow, and its signals are the one place to record it.
        for signal, name in {
            auth.user_logged_in: "user.signed_in",
            auth.user_logged_out: "user.signed_out",
            auth.user_login_failed: "",
            mfa.authentication_failed: "",
            account.password_changed: "user.password_changed",
            account.password_set: "user.password_changed",
            account.password_reset: "user.password_reset",
            mfa.authenticator_added: "user.second_factor_added",
            mfa.authenticator_removed: "user.second_factor_removed",
        }.items():
            signal.connect(partial(_record, name), weak=False)


def _record(name: str, user: Any = None, **details: Any) -> None:
    from audit.trail import denied, record
    from core.errors import Forbidden

    if name:
        record(name, actor=user, target=user)
    else:
        denied(Forbidden("SIGN_IN_FAILED"), actor=None, target=user)
