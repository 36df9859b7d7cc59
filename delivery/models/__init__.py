from delivery.models.incoming import Mail
from delivery.models.outgoing import SandboxEntry, StaffMail
from delivery.models.setup import Connector, HoldsSecrets, Mailbox, Security, Subscription

__all__ = [
    "Connector",
    "HoldsSecrets",
    "Mail",
    "Mailbox",
    "SandboxEntry",
    "Security",
    "StaffMail",
    "Subscription",
]
