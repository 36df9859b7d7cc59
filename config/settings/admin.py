"""The Django admin, dressed as the workbench. Its sidebar is in workbench/admin_navigation.py."""

from django.templatetags.static import static
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _


def _shades(colours: str) -> dict[str, str]:
    weights = (50, *range(100, 1000, 100), 950)
    return dict(zip(map(str, weights), colours.split(), strict=True))


UNFOLD = {
    "SITE_TITLE": "Signoff",
    "SITE_HEADER": "Signoff",
    "SITE_URL": None,
    "SITE_ICON": lambda request: static("workbench/logo.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("workbench/logo.svg")}],
    "SHOW_HISTORY": False,
    "STYLES": [lambda request: static("workbench/admin.css")],
    "SCRIPTS": [lambda request: static("workbench/admin.js")],
    "SIDEBAR": {"navigation": "workbench.admin_navigation.sidebar"},
    "ACCOUNT": {
        "navigation": [
            {"title": _("Change password"), "link": reverse_lazy("account_change_password")},
            {"title": _("Second factor"), "link": reverse_lazy("mfa_index")},
        ]
    },
    "COLORS": {
        "base": _shades(
            "#f4f5f7 #eceef2 #e5e7ec #d0d4dc #a0a6b4 #5a6170 "
            "#454b58 #3b3f4a #282b33 #16181d #0d0e11"
        ),
        "primary": _shades(
            "#edf0fe #dfe5fd #c5d0fc #b0bfff #9db0ff #4763e4 "
            "#3451d1 #2f4ac4 #283c9c #232f6e #1e2545"
        ),
    },
}
