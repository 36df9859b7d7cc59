"""The Celery application, for Celery's own tools. Workers start with `signoff serve`."""

import os

import django

from core.tasks import celery_app

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()
app = celery_app()
