from tickets.models.actions import Action
from tickets.models.messages import Attachment, Message, Note
from tickets.models.risk import RiskRule
from tickets.models.tickets import Ticket, TicketGrant, TicketTerms

__all__ = [
    "Action",
    "Attachment",
    "Message",
    "Note",
    "RiskRule",
    "Ticket",
    "TicketGrant",
    "TicketTerms",
]
