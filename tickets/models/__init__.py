from tickets.models.actions import Action
from tickets.models.messages import Attachment, Message, Note
from tickets.models.notifications import AgentSettings, Notification
from tickets.models.queues import SavedView, ServiceLevel
from tickets.models.risk import RiskRule
from tickets.models.rules import Rule, Rulebook
from tickets.models.signatures import Signature
from tickets.models.tickets import Ticket, TicketGrant, TicketTerms
from tickets.models.tidying import BlockedSender, CustomerTag

__all__ = [
    "Action",
    "AgentSettings",
    "Attachment",
    "BlockedSender",
    "CustomerTag",
    "Message",
    "Note",
    "Notification",
    "RiskRule",
    "Rule",
    "Rulebook",
    "SavedView",
    "ServiceLevel",
    "Signature",
    "Ticket",
    "TicketGrant",
    "TicketTerms",
]
