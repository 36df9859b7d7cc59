from django.urls import path

from workbench.mail import views

urlpatterns = [
    path("mail/", views.overview, name="mail"),
    path("mail/mailboxes/", views.mailboxes, name="mailboxes"),
    path("mail/<uuid:mail_id>/retry/", views.retry, name="retry_mail"),
    path("mail/<uuid:mail_id>/dismiss/", views.dismiss, name="dismiss_mail"),
    path("messages/<uuid:message_id>/original/", views.original, name="original_mail"),
    path("messages/<uuid:message_id>/text/", views.whole_text, name="whole_text"),
    path("sandbox/", views.sandbox, name="sandbox"),
]
