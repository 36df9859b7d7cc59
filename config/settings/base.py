"""The Django project: apps, pages, languages and the REST API."""

from pathlib import Path

import environ

_env = environ.Env()

DEBUG = False
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "operations",
    "privacy",
    "workbench",
    "oversight",
    "evals",
    "demo",
    "intake",
    "intake.history",
    "delivery",
    "integrations",
    "desk",
    "ai_runs",
    "ai_runs.assistant",
    "tickets",
    "knowledge",
    "shop",
    "accounts",
    "audit",
    "unfold.apps.BasicAppConfig",
    "config.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "pgtrigger",
    "rest_framework",
]

MIDDLEWARE = [
    "operations.middleware.OperationsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "core.middleware.RequestMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.sign_in.RequireSecondFactor",
]
APPEND_SLASH = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).resolve().parents[1] / "locale"]
TIME_ZONE = _env.str("SIGNOFF_TIME_ZONE", "UTC")

CACHES = {
    # Counts failed sign-ins, so it is shared by every process and outlives a restart.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_attempts",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "local": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "local",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}

DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
API_CALLS_PER_MINUTE = _env.int("SIGNOFF_API_CALLS_PER_MINUTE", 12_000)
UNDO_SECONDS = _env.int("SIGNOFF_UNDO_SECONDS", 10)
DAILY_MODEL_BUDGET_USD = _env.float("SIGNOFF_DAILY_MODEL_BUDGET_USD", 100)
# How long past the model's deadline a run's worker has before it counts as dead.
LEASE_MARGIN_SECONDS = _env.float("SIGNOFF_LEASE_MARGIN_SECONDS", 30)
# 0 keeps everything.
CONTENT_RETENTION_DAYS = _env.int("SIGNOFF_CONTENT_RETENTION_DAYS", 0)
AUDIT_RETENTION_DAYS = _env.int("SIGNOFF_AUDIT_RETENTION_DAYS", 0)
AUTO_SEND_CONFIRMATIONS = _env.int("SIGNOFF_AUTO_SEND_CONFIRMATIONS", 100)
AUTO_SEND_DAYS = _env.int("SIGNOFF_AUTO_SEND_DAYS", 14)
AUTO_SEND_EDITED_PERCENT = _env.float("SIGNOFF_AUTO_SEND_EDITED_PERCENT", 2)
AUTO_SEND_SAMPLE_PERCENT = _env.float("SIGNOFF_AUTO_SEND_SAMPLE_PERCENT", 10)

REST_FRAMEWORK = {
    # The token comes first, or DRF would answer 403 to a caller who is not signed in.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["core.rest.BoundedJSONParser"],
    "DEFAULT_THROTTLE_CLASSES": ["core.rest.RateLimit"],
    "DEFAULT_PAGINATION_CLASS": "core.rest.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "core.rest.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Signoff",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
}
