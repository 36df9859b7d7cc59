from django.urls import path

from delivery.api import mail, setup

urlpatterns = [
    path("mailboxes/", setup.MailboxList.as_view(), name="api-mailboxes"),
    path("mailboxes/<int:pk>/", setup.MailboxDetail.as_view(), name="api-mailbox"),
    path("inbound-mail/<str:address>/", mail.InboundMail.as_view(), name="api-inbound-mail"),
    path("set-aside-mail/", mail.SetAsideList.as_view(), name="api-set-aside"),
    path("set-aside-mail/<uuid:mail_id>/retry/", mail.RetryMail.as_view(), name="api-mail-retry"),
    path(
        "set-aside-mail/<uuid:mail_id>/dismiss/",
        mail.DismissMail.as_view(),
        name="api-mail-dismiss",
    ),
    path(
        "set-aside-mail/<uuid:mail_id>/original/", mail.SetAsideFile.as_view(), name="api-mail-file"
    ),
    path("messages/<uuid:message_id>/original/", mail.OriginalFile.as_view(), name="api-original"),
    path("connectors/", setup.ConnectorList.as_view(), name="api-connectors"),
    path("connectors/<int:pk>/", setup.ConnectorDetail.as_view(), name="api-connector"),
    path("subscriptions/", setup.SubscriptionList.as_view(), name="api-subscriptions"),
    path("subscriptions/<int:pk>/", setup.SubscriptionDetail.as_view(), name="api-subscription"),
]
