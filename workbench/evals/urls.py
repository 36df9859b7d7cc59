from django.urls import path

from workbench.evals import cases, views

urlpatterns = [
    path("", views.overview, name="evals"),
    path("gate/", views.new_run, {"kind": "gate"}, name="new_eval_run"),
    path("replay/", views.new_run, {"kind": "replay"}, name="new_replay"),
    path("runs/<uuid:run_id>/", views.run_page, name="eval_run"),
    path("runs/<uuid:run_id>/accept/", views.accept, name="accept_eval_run"),
    path("runs/<uuid:run_id>/waive/<str:case_id>/", views.waive, name="waive_case"),
    path("from-ticket/<uuid:ticket_id>/", cases.make_case, name="make_case"),
    path("cases/<str:case_id>/", cases.case_page, name="eval_case"),
    path("cases/<str:case_id>/delete/", cases.delete_case, name="delete_eval_case"),
]
