from shop.models.customers import Contact, Customer, ErasedContact
from shop.models.orders import Coupon, Order, OrderLine, SheetLayout, Shipment, Store
from shop.models.refunds import Refund

__all__ = [
    "Contact",
    "Coupon",
    "Customer",
    "ErasedContact",
    "Order",
    "OrderLine",
    "Refund",
    "SheetLayout",
    "Shipment",
    "Store",
]
