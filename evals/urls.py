from django.urls import path

from evals import api
from evals.rehearsal import api as rehearsal

urlpatterns = [
    path("evals/runs/", api.Runs.as_view(), name="api-eval-runs"),
    path("evals/runs/<uuid:run_id>/", api.run, name="api-eval-run"),
    path("evals/runs/<uuid:run_id>/accept/", api.accept, name="api-eval-accept"),
    path("evals/runs/<uuid:run_id>/waivers/", api.waive, name="api-eval-waive"),
    path(
        "evals/runs/<uuid:run_id>/tickets/<uuid:ticket_id>/mark/",
        rehearsal.mark,
        name="api-mark-rehearsed",
    ),
    path(
        "evals/runs/<uuid:run_id>/tickets/<uuid:ticket_id>/case/",
        rehearsal.keep,
        name="api-keep-rehearsed",
    ),
    path(
        "evals/runs/<uuid:run_id>/policies/<uuid:topic>/",
        rehearsal.start_policy,
        name="api-start-policy",
    ),
    path("evals/cases/", api.Cases.as_view(), name="api-eval-cases"),
    path("evals/cases/<str:case_id>/", api.Case.as_view(), name="api-eval-case"),
    path("tickets/<uuid:ticket_id>/eval-case/", api.learn, name="api-make-case"),
]
