from django.urls import path

from evals import api

urlpatterns = [
    path("evals/runs/", api.Runs.as_view(), name="api-eval-runs"),
    path("evals/runs/<uuid:run_id>/", api.run, name="api-eval-run"),
    path("evals/runs/<uuid:run_id>/accept/", api.accept, name="api-eval-accept"),
    path("evals/runs/<uuid:run_id>/waivers/", api.waive, name="api-eval-waive"),
    path("evals/cases/", api.Cases.as_view(), name="api-eval-cases"),
    path("evals/cases/<str:case_id>/", api.Case.as_view(), name="api-eval-case"),
    path("tickets/<uuid:ticket_id>/eval-case/", api.learn, name="api-make-case"),
]
