from integrations.models.mail import Mail
from integrations.models.setup import Connector, HoldsSecrets, Mailbox, Security, Subscription

__all__ = ["Connector", "HoldsSecrets", "Mail", "Mailbox", "Security", "Subscription"]
