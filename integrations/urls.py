from django.urls import path

from integrations import api, store_api

urlpatterns = [
    path("mailboxes/", api.MailboxList.as_view(), name="api-mailboxes"),
    path("mailboxes/<int:pk>/", api.MailboxDetail.as_view(), name="api-mailbox"),
    path("connectors/", api.ConnectorList.as_view(), name="api-connectors"),
    path("connectors/<int:pk>/", api.ConnectorDetail.as_view(), name="api-connector"),
    path("stores/", store_api.StoreList.as_view(), name="api-stores"),
    path("stores/<int:pk>/", store_api.StoreDetail.as_view(), name="api-store"),
    path("stores/<int:pk>/test/", store_api.StoreTest.as_view(), name="api-store-test"),
    path("subscriptions/", api.SubscriptionList.as_view(), name="api-subscriptions"),
    path("subscriptions/<int:pk>/", api.SubscriptionDetail.as_view(), name="api-subscription"),
]
