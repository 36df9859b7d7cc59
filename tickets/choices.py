from django.db import models
from django.utils.translation import gettext_lazy as _


class Category(models.TextChoices):
    FAQ = "faq", _("Question")
    BILLING = "billing", _("Billing")
    REFUND = "refund", _("Refund")
    RETURN = "return", _("Return or exchange")
    CANCELLATION = "cancellation", _("Cancellation")
    ORDER_STATUS = "order_status", _("Order status")
    LOGISTICS = "logistics", _("Delivery")
    PRODUCT_QUALITY = "product_quality", _("Product quality")
    BUG = "bug", _("Bug")
    ACCOUNT_CHANGE = "account_change", _("Account change")
    LEGAL = "legal", _("Legal")
    OTHER = "other", _("Other")


class Priority(models.TextChoices):
    LOW = "low", _("Low")
    NORMAL = "normal", _("Normal")
    HIGH = "high", _("High")
    URGENT = "urgent", _("Urgent")


class RiskLevel(models.TextChoices):
    LOW = "low", _("Low")
    MEDIUM = "medium", _("Medium")
    HIGH = "high", _("High")


class RiskFlag(models.TextChoices):
    RISK_WORD = "risk_word", _("Risk word")
    SAFETY = "safety", _("Safety hazard")
    LEGAL = "legal", _("Legal threat")
    TAKEOVER = "takeover", _("Account takeover")


SUPERVISOR_FLAGS = frozenset({RiskFlag.SAFETY, RiskFlag.LEGAL, RiskFlag.TAKEOVER})


class ActionKind(models.TextChoices):
    REPLY = "reply", _("Reply")
    REFUND = "refund", _("Refund")
    RESHIP = "reship", _("Reshipment")
    CHANGE_ADDRESS = "change_address", _("Address change")
    COMPENSATE = "compensate", _("Compensation")
    CANCEL = "cancel", _("Cancellation")
    RETURN = "return", _("Return")
    CHANGE_ORDER = "change_order", _("Order change")
    CHANGE_ACCOUNT = "change_account", _("Account change")
    SIDE_MAIL = "side_mail", _("Mail to someone else")


MAIL_KINDS = (ActionKind.REPLY, ActionKind.SIDE_MAIL)
DEED_KINDS = [kind for kind in ActionKind.values if kind not in MAIL_KINDS]
# In a plan. The other deeds are only ever recorded as done elsewhere.
APPROVABLE_KINDS = ["reply", "refund", "reship", "change_address", "compensate", "cancel", "return"]


class WaitingOn(models.TextChoices):
    US = "us", _("Us")
    CUSTOMER = "customer", _("The customer")
    THIRD_PARTY = "third_party", _("Someone else")


class Trust(models.TextChoices):
    """How far a message is known to come from the ticket's customer."""

    VERIFIED = "verified", _("Verified sender")
    UNCHECKED = "unchecked", _("Sender not checked")
    OTHER_SENDER = "other_sender", _("Sent from another address")
    FAILED = "failed", _("Failed the sender check")


UNTRUSTED = frozenset({Trust.OTHER_SENDER, Trust.FAILED})
