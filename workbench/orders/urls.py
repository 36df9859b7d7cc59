from django.urls import path

from workbench.orders import loading, views

urlpatterns = [
    path("orders/", views.orders, name="orders"),
    path("orders/matches/", views.matches, name="order_matches"),
    path("orders/load/", loading.load, name="load_orders"),
    path("customers/<uuid:customer_id>/", views.customer, name="customer"),
]
