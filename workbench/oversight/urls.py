from django.urls import path

from workbench.oversight import audit, checklist, dashboard, escalations, ratings, trace

urlpatterns = [
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("dashboard/export/", dashboard.export, name="dashboard_export"),
    path("dashboard/gaps/", dashboard.gaps, name="dashboard_gaps"),
    path("dashboard/auto-send/", dashboard.auto_send, name="auto_send"),
    path("dashboard/ratings/", ratings.switch, name="dashboard_ratings"),
    path("rate/<str:token>/", ratings.rate, name="rate"),
    path("alerts/", escalations.alerts, name="alerts"),
    path("escalations/", escalations.escalations, name="escalations"),
    path(
        "escalations/<uuid:ticket_id>/<uuid:action_id>/", escalations.settle, name="settle_action"
    ),
    path("tickets/<uuid:ticket_id>/trace/", trace.trace, name="trace"),
    path("audit/", audit.audit, name="audit"),
    path("setup/", checklist.checklist, name="checklist"),
]
