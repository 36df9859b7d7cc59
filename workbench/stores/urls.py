from django.urls import path

from workbench.stores import views

urlpatterns = [
    path("", views.overview, name="stores"),
    path("shopify/", views.edit, {"kind": "shopify"}, name="connect_shopify"),
    path("own/", views.edit, {"kind": "webhook"}, name="connect_own_system"),
    path("<int:pk>/", views.edit, name="edit_store"),
    path("<int:pk>/test/", views.test_connection, name="test_store"),
]
