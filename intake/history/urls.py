from django.urls import path

from intake.history import api

urlpatterns = [
    path("", api.ImportList.as_view()),
    path("<uuid:import_id>/", api.ImportDetail.as_view()),
    path("<uuid:import_id>/confirm/", api.ImportConfirm.as_view()),
    path("<uuid:import_id>/cancel/", api.ImportCancel.as_view()),
]
