from django.urls import path

from intake import api

urlpatterns = [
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
]
