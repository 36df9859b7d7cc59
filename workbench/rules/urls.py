from django.urls import path

from workbench.rules import views

urlpatterns = [
    path("", views.rule_list, name="rules"),
    path("new/", views.edit_rule, name="new_rule"),
    path("away/", views.set_away, name="set_away"),
    path("<int:rule_id>/", views.edit_rule, name="edit_rule"),
    path("<int:rule_id>/place/", views.place_rule, name="place_rule"),
    path("<int:rule_id>/delete/", views.delete_rule, name="delete_rule"),
]
