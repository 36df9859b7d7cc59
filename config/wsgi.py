import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()
# Loaded now and never freed, so that neither a first request nor the collector pays for it.
get_resolver().url_patterns  # noqa: B018
gc.freeze()
# A request makes thousands of short-lived objects, which need no collector to free them.
gc.set_threshold(20_000)
