from django.urls import path

from workbench.assistant.views import panel

urlpatterns = [path("", panel, name="assistant_panel")]
