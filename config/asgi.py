"""What the web role serves."""

from django.conf import settings

from config.wsgi import application as django_application
from operations.gateway import Gateway

application = Gateway(django_application, threads=settings.WEB_THREADS)
