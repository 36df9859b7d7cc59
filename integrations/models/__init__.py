from integrations.models.mail import Mail
from integrations.models.setup import Connector, HoldsSecrets, Mailbox, Security, Subscription
from integrations.models.stores import StoreLink, StoreLookup

__all__ = [
    "Connector",
    "HoldsSecrets",
    "Mail",
    "Mailbox",
    "Security",
    "StoreLink",
    "StoreLookup",
    "Subscription",
]
