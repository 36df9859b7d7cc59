from django.urls import path

from desk.assistant.api import Assistant

urlpatterns = [path("tickets/<uuid:ticket_id>/assistant/", Assistant.as_view())]
