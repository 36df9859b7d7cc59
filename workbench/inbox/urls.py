from django.urls import path

from workbench.inbox import views
from workbench.inbox.deadlines import deadlines
from workbench.inbox.new_ticket import new_ticket, write_first
from workbench.inbox.saved_views import saved_view

urlpatterns = [
    path("", views.inbox, name="inbox"),
    path("list/", views.inbox_list, name="inbox_list"),
    path("filters/", views.inbox_filters, name="inbox_filters"),
    path("assignees/", views.inbox_assignees, name="inbox_assignees"),
    path("assign/", views.assign_selected, name="assign_selected"),
    path("views/", saved_view, name="saved_view"),
    path("deadlines/", deadlines, name="deadlines"),
    path("new/", new_ticket, name="new_ticket"),
    path("write/", write_first, name="write_first"),
]
