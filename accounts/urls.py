from django.urls import path

from accounts import api

urlpatterns = [path("me/", api.me), path("audit-events/", api.AuditEvents.as_view())]
