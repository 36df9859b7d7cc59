from shop.models.orders import Coupon, Order

__all__ = ["Coupon", "Order"]
