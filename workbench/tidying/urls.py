from django.urls import path

from workbench.ticket import tidying
from workbench.ticket.views import command
from workbench.tidying import bulk, views

urlpatterns = [
    *(
        path(f"tickets/<uuid:ticket_id>/{each.__name__}/", command, {"perform": each})
        for each in (tidying.merge, tidying.not_spam, tidying.spam, tidying.tags)
    ),
    path("tickets/bulk/", bulk.change_selected, name="change_selected"),
    path("tickets/teams/", bulk.teams, name="team_options"),
    path("spam/", views.spam_page, name="spam"),
    path("spam/<int:block_id>/unblock/", views.unblock_sender, name="unblock_sender"),
    path("customers/<uuid:customer_id>/tags/", views.tag_customer, name="tag_customer"),
]
