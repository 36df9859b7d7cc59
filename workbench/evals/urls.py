from django.urls import path

from workbench.evals import cases, rehearsal, views

urlpatterns = [
    path("", views.overview, name="evals"),
    path("gate/", views.new_run, {"kind": "gate"}, name="new_eval_run"),
    path("replay/", views.new_run, {"kind": "replay"}, name="new_replay"),
    path("rehearse/", views.new_run, {"kind": "rehearsal"}, name="new_rehearsal"),
    path("runs/<uuid:run_id>/", views.run_page, name="eval_run"),
    path("runs/<uuid:run_id>/accept/", views.accept, name="accept_eval_run"),
    path("runs/<uuid:run_id>/waive/<str:case_id>/", views.waive, name="waive_case"),
    path("runs/<uuid:run_id>/mark/<uuid:ticket_id>/", rehearsal.mark, name="mark_rehearsed"),
    path("runs/<uuid:run_id>/case/<uuid:ticket_id>/", rehearsal.keep, name="keep_rehearsed"),
    path("runs/<uuid:run_id>/policy/<uuid:topic>/", rehearsal.start_policy, name="start_policy"),
    path("from-ticket/<uuid:ticket_id>/", cases.make_case, name="make_case"),
    path("cases/<str:case_id>/", cases.case_page, name="eval_case"),
    path("cases/<str:case_id>/delete/", cases.delete_case, name="delete_eval_case"),
]
