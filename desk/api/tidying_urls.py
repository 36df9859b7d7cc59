from django.urls import path

from desk import merging, spam, tagging
from desk.api import tidying
from desk.urls import on_ticket

TICKET = "tickets/<uuid:ticket_id>"

urlpatterns = [
    path(f"{TICKET}/tags/", on_ticket(tagging.tag_ticket, tidying.TagsInput)),
    path(f"{TICKET}/merge/", on_ticket(merging.merge_ticket, tidying.MergeInput)),
    path(f"{TICKET}/spam/", on_ticket(spam.mark_spam, tidying.SpamInput)),
    path("tickets/bulk/", tidying.change_tickets),
    path("customers/<uuid:customer_id>/tags/", tidying.CustomerTags.as_view()),
    path("blocked-senders/", tidying.BlockList.as_view()),
    path("blocked-senders/<int:block_id>/", tidying.unblock),
]
