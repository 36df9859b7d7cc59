"""Who may come in, and how the browser is protected."""

from urllib.parse import urlsplit

import environ

_env = environ.Env()

# The address that people open. With https, cookies and redirects assume a TLS proxy in front.
PUBLIC_URL = _env.str("SIGNOFF_PUBLIC_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = _env.int("SIGNOFF_PROXY_COUNT", 1)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "accounts.sign_in.Backend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ANONYMOUS_USER_NAME = None
SESSION_ENGINE = "accounts.sessions"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

ACCOUNT_ADAPTER = "accounts.sign_in.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Signoff] "
# A whole office signs in from one address, so the tight limit is the one on each account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip,5/300s/key"}
PASSWORD_RESET_TIMEOUT = 3600

REQUIRE_SECOND_FACTOR = _env.bool("SIGNOFF_REQUIRE_SECOND_FACTOR", False)
MFA_ADAPTER = "accounts.sign_in.SecondFactorAdapter"
MFA_TOTP_ISSUER = "Signoff"
MFA_TOTP_TOLERANCE = 1

SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
SOCIALACCOUNT_PROVIDERS = {}
if _issuer := _env.str("SIGNOFF_OIDC_ISSUER", ""):
    _provider = {
        "provider_id": "sso",
        "name": _env.str("SIGNOFF_OIDC_NAME", "Single sign-on"),
        "client_id": _env.str("SIGNOFF_OIDC_CLIENT_ID"),
        "secret": _env.str("SIGNOFF_OIDC_CLIENT_SECRET"),
        "settings": {
            # The discovery path is appended to this. Tokens are checked against its answer.
            "server_url": _issuer.rstrip("/"),
            "oauth_pkce_enabled": True,
            # Some providers, Microsoft Entra among them, never say that an address is verified.
            "verified_email": _env.bool("SIGNOFF_OIDC_TRUST_EMAIL", False),
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}
    # The sign-in form is redirected to the provider, whose pages may be on any of its hosts.
    _form_targets = ["https:", "{0.scheme}://{0.netloc}".format(urlsplit(_issuer))]
    CONTENT_SECURITY_POLICY["DIRECTIVES"]["form-action"] += _form_targets
