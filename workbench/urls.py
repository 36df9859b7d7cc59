from django.urls import include, path
from django.views.i18n import set_language

from workbench.home import home

urlpatterns = [
    path("", home, name="home"),
    path("", include("workbench.mail.urls")),
    path("tickets/<uuid:ticket_id>/assistant/", include("workbench.assistant.urls")),
    path("knowledge/", include("workbench.knowledge.urls")),
    path("evals/", include("workbench.evals.urls")),
    path("language/", set_language, name="set_language"),
]
