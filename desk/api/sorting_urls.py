from django.urls import path

from desk.api import notifications, rules

urlpatterns = [
    path("rules/", rules.RuleList.as_view()),
    path("rules/<int:rule_id>/", rules.RuleDetail.as_view()),
    path("rules/<int:rule_id>/try/", rules.try_rule),
    path("users/<int:user_id>/away/", notifications.set_away),
    path("me/settings/", notifications.OwnSettings.as_view()),
    path("notifications/", notifications.NotificationList.as_view()),
    path("notifications/read/", notifications.mark_read),
]
