"""What Signoff runs on: the data folder, database, broker, file storage and logs."""

import sys
from functools import partial
from pathlib import Path
from secrets import token_urlsafe
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from core.secret_files import kept_secret
from operations.home import data_folder
from operations.postgres import EmbeddedPostgres, packaged_programs

_env = environ.Env()
_package = Path(__file__).resolve().parents[1]


SIGNOFF_HOME = data_folder()
SECRET_KEY = _env.str("SIGNOFF_SECRET_KEY", "") or kept_secret(
    SIGNOFF_HOME / "secret-key", partial(token_urlsafe, 50)
)
DEMO = _env.bool("SIGNOFF_DEMO", False)
# A wheel carries the fixtures inside this package; a checkout has them beside it.
FIXTURES_DIR = (_package if (_package / "fixtures").is_dir() else _package.parent) / "fixtures"

AI_THREADS = _env.int("SIGNOFF_AI_THREADS", 32)

EMBEDDED_DATABASE = not _env.str("DATABASE_URL", "")
DATABASE_URL = _env.str("DATABASE_URL", "") or EmbeddedPostgres(SIGNOFF_HOME).url()
_address: dict[str, Any] = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
try:
    _address |= conninfo_to_dict(DATABASE_URL)
except ProgrammingError:
    # Without the cause, which would quote the password.
    raise ImproperlyConfigured(
        "Write DATABASE_URL as postgresql://USER:PASSWORD@HOST/NAME"
    ) from None
DATABASES = {
    "default": {
        "ENGINE": "core.database",
        "NAME": _address.pop("dbname", ""),
        "USER": _address.pop("user", ""),
        "PASSWORD": _address.pop("password", ""),
        "HOST": _address.pop("host", ""),
        "PORT": _address.pop("port", ""),
        "OPTIONS": {
            **_address,
            "prepare_threshold": 0,  # Only for `core.database.prepared`: other cursors ignore it.
            # Giving up early restarts the back-off, which would otherwise outlast an outage.
            "pool": {
                "min_size": 1,
                "max_size": AI_THREADS + 16,
                "timeout": 10,
                "max_idle": 5,
                "reconnect_timeout": 2,
            },
        },
    }
}
POSTGRES_PROGRAMS = packaged_programs()

EMBEDDED_BROKER = not _env.str("CELERY_BROKER_URL", "")
CELERY_BROKER_URL = _env.str("CELERY_BROKER_URL", "") or "database"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {}
if EMBEDDED_BROKER:
    CELERY_BROKER_TRANSPORT = "operations.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"wait_time_seconds": 0, "visibility_timeout": 300}
elif CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 5, "socket_connect_timeout": 5}
CELERY_BROKER_HEARTBEAT = 0
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False

WEB_WORKERS = _env.int("SIGNOFF_WEB_WORKERS", 2)
WEB_THREADS = _env.int("SIGNOFF_WEB_THREADS", 4)
SHUTDOWN_SECONDS = _env.int("SIGNOFF_SHUTDOWN_SECONDS", 25)
METRICS_TOKEN = _env.str("SIGNOFF_METRICS_TOKEN", "")

MEDIA_ROOT = SIGNOFF_HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := _env.str("SIGNOFF_S3_BUCKET", ""):
    from botocore.config import Config

    _endpoint = _env.str("SIGNOFF_S3_ENDPOINT_URL", "") or None
    # Aliyun OSS wants the bucket in the host name. MinIO and its like want it in the path.
    _is_aliyun = (urlsplit(_endpoint or "").hostname or "").endswith(".aliyuncs.com")
    _style = _env.str("SIGNOFF_S3_ADDRESSING_STYLE", "") or ("virtual" if _is_aliyun else "auto")
    if _style not in ("auto", "virtual", "path"):
        raise ImproperlyConfigured("SIGNOFF_S3_ADDRESSING_STYLE is auto, virtual or path.")
    # Many services other than Amazon's refuse the checksums that boto3 adds unasked.
    _checksums = "when_required" if _endpoint else "when_supported"
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": _endpoint,
            "region_name": _env.str("SIGNOFF_S3_REGION", None),
            "access_key": _env.str("SIGNOFF_S3_ACCESS_KEY_ID", None),
            "secret_key": _env.str("SIGNOFF_S3_SECRET_ACCESS_KEY", None),
            "file_overwrite": False,
            "client_config": Config(
                s3={"addressing_style": _style},
                signature_version="s3v4",
                request_checksum_calculation=_checksums,
                response_checksum_validation=_checksums,
                # The defaults would hold a web thread for five minutes in an outage.
                connect_timeout=5,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": 3},
            ),
        },
    }
# Static files are served from the packages that hold them, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

_level = _env.str("SIGNOFF_LOG_LEVEL", "WARNING" if sys.stderr.isatty() else "INFO").upper()
if _level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("SIGNOFF_LOG_LEVEL is DEBUG, INFO, WARNING or ERROR.")
_own_packages = [
    *("config", "privacy", "operations", "workbench", "oversight", "evals", "demo", "intake"),
    *("delivery", "integrations", "desk", "ai_runs", "tickets", "knowledge", "shop", "checks"),
    *("mail", "accounts", "audit", "core"),
]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "operations.logs.JsonFormatter", "verbose": _level == "DEBUG"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    # Libraries stay at WARNING whatever the level: below that, some log the bodies they send.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings would repeat the request log, with raw paths.
        "django.request": {"level": "ERROR"},
        "psycopg.pool": {"level": "ERROR"},
        **{package: {"level": _level} for package in _own_packages},
    },
}
