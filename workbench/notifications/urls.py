from django.urls import path

from workbench.notifications import views

urlpatterns = [
    path("", views.notifications, name="notifications"),
    path("unread/", views.unread, name="unread_notifications"),
    path("read/", views.mark_read, name="read_notifications"),
    path("settings/", views.change_settings, name="notification_settings"),
]
