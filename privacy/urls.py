from django.urls import path

from privacy import api

urlpatterns = [path("customers/export/", api.export), path("customers/erase/", api.erase)]
