from django.urls import path

from delivery import api

urlpatterns = [
    path("mailboxes/", api.MailboxList.as_view(), name="api-mailboxes"),
    path("mailboxes/<int:pk>/", api.MailboxDetail.as_view(), name="api-mailbox"),
    path("inbound-mail/<str:address>/", api.InboundMail.as_view(), name="api-inbound-mail"),
    path("set-aside-mail/", api.SetAsideList.as_view(), name="api-set-aside"),
    path("set-aside-mail/<uuid:mail_id>/retry/", api.RetryMail.as_view(), name="api-mail-retry"),
    path(
        "set-aside-mail/<uuid:mail_id>/dismiss/", api.DismissMail.as_view(), name="api-mail-dismiss"
    ),
    path(
        "set-aside-mail/<uuid:mail_id>/original/", api.SetAsideFile.as_view(), name="api-mail-file"
    ),
    path("messages/<uuid:message_id>/original/", api.OriginalFile.as_view(), name="api-original"),
    path("connectors/", api.ConnectorList.as_view(), name="api-connectors"),
    path("connectors/<int:pk>/", api.ConnectorDetail.as_view(), name="api-connector"),
    path("subscriptions/", api.SubscriptionList.as_view(), name="api-subscriptions"),
    path("subscriptions/<int:pk>/", api.SubscriptionDetail.as_view(), name="api-subscription"),
]
