from tickets.models.actions import Action
from tickets.models.messages import Attachment, Message, Note
from tickets.models.orders import Coupon, Order
from tickets.models.risk import RiskRule
from tickets.models.tickets import Ticket, TicketGrant, TicketTerms

__all__ = [
    "Action",
    "Attachment",
    "Coupon",
    "Message",
    "Note",
    "Order",
    "RiskRule",
    "Ticket",
    "TicketGrant",
    "TicketTerms",
]
