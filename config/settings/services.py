"""What Signoff runs on: the data folder, database, broker, file storage and logs."""

from pathlib import Path
from typing import Any

import environ
from psycopg.conninfo import conninfo_to_dict

from config.home import data_folder, secret_key
from config.postgres import EmbeddedPostgres

_env = environ.Env()
_package = Path(__file__).resolve().parents[1]

SIGNOFF_HOME = data_folder()
SECRET_KEY = _env.str("SIGNOFF_SECRET_KEY", "") or secret_key(SIGNOFF_HOME)
DEMO = _env.bool("SIGNOFF_DEMO", False)
# A wheel carries the fixtures inside this package; a checkout has them beside it.
FIXTURES_DIR = (_package if (_package / "fixtures").is_dir() else _package.parent) / "fixtures"

EMBEDDED_DATABASE = not _env.str("DATABASE_URL", "")
DATABASE_URL = _env.str("DATABASE_URL", "") or EmbeddedPostgres(SIGNOFF_HOME).url()
_address: dict[str, Any] = {"connect_timeout": 5, **conninfo_to_dict(DATABASE_URL)}
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _address.pop("dbname", ""),
        "USER": _address.pop("user", ""),
        "PASSWORD": _address.pop("password", ""),
        "HOST": _address.pop("host", ""),
        "PORT": _address.pop("port", ""),
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {
            **_address,
            "pool": {"min_size": 1, "max_size": 64, "timeout": 10, "max_idle": 60},
        },
    }
}

CELERY_BROKER_URL = _env.str("CELERY_BROKER_URL", "") or "pgmq://"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {}
if CELERY_BROKER_URL == "pgmq://":
    from psycopg.conninfo import make_conninfo as _make_conninfo

    CELERY_BROKER_TRANSPORT_OPTIONS = {
        # As key=value: given a URI, the transport drops its socket and sslmode.
        "conn_string": _make_conninfo(DATABASE_URL, connect_timeout=5),
        "init_extension": False,
        "use_notify": True,
        "wait_time_seconds": 0,
        "notify_throttle_interval_ms": 0,
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False

MEDIA_ROOT = SIGNOFF_HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# Static files are served from the packages that hold them, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
