from django.urls import path

from shop import api, order_upload

urlpatterns = [
    path("orders/", api.Orders.as_view()),
    path("coupons/", api.Coupons.as_view()),
    path("uploads/orders/", order_upload.upload_orders, name="api-upload-orders"),
    path("uploads/coupons/", order_upload.upload_coupons, name="api-upload-coupons"),
]
