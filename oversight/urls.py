from django.urls import path

from oversight import api

urlpatterns = [path("report/", api.report), path("alerts/", api.Alerts.as_view())]
