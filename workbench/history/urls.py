from django.urls import path

from workbench.history import views

urlpatterns = [
    path("", views.start, {"source": "file"}, name="import_history"),
    path("zendesk/", views.start, {"source": "zendesk"}, name="import_zendesk"),
    path("freshdesk/", views.start, {"source": "freshdesk"}, name="import_freshdesk"),
    path("<uuid:import_id>/", views.progress, name="import"),
    path("<uuid:import_id>/confirm/", views.confirm, name="confirm_import"),
    path("<uuid:import_id>/cancel/", views.cancel, name="cancel_import"),
]
