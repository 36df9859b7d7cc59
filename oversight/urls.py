from django.urls import path

from oversight import api

urlpatterns = [
    path("report/", api.report),
    path("alerts/", api.Alerts.as_view()),
    path("ratings/", api.Ratings.as_view()),
    path("teams/<slug:team>/ratings/", api.RatingSwitch.as_view()),
]
