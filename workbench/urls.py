from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from workbench.home import home

urlpatterns = [
    path("", home, name="home"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("tickets/<uuid:ticket_id>/", include("workbench.ticket.urls")),
    path("tickets/<uuid:ticket_id>/assistant/", include("workbench.assistant.urls")),
    path("tickets/", include("workbench.inbox.urls")),
    path("knowledge/", include("workbench.knowledge.urls")),
    path("evals/", include("workbench.evals.urls")),
    path("replies/", include("workbench.replies.urls")),
    path("rules/", include("workbench.rules.urls")),
    path("notifications/", include("workbench.notifications.urls")),
    path("history/", include("workbench.history.urls")),
    path("stores/", include("workbench.stores.urls")),
    path("", include("workbench.oversight.urls")),
    path("", include("workbench.mail.urls")),
    path("", include("workbench.tidying.urls")),
    path("", include("workbench.orders.urls")),
]
