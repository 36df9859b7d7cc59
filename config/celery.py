"""The Celery application, for `celery -A config.celery`."""

import os

import django

from core.tasks import celery_app

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()
app = celery_app()
