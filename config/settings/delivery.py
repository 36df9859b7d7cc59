"""Mail in and actions out. See docs/mail.md and docs/actions.md."""

import environ

_env = environ.Env()

MAX_MAIL_BYTES = _env.int("SIGNOFF_MAX_MAIL_MB", 40) * 2**20
MAIL_POLL_SECONDS = _env.int("SIGNOFF_MAIL_POLL_SECONDS", 10)
EMAIL_BACKEND = "delivery.staff_mail.QueueBackend"

# Replies and refunds go to the sandbox and nowhere else.
SANDBOX = _env.bool("SIGNOFF_SANDBOX", _env.bool("SIGNOFF_DEMO", False))
CONNECTOR_TIMEOUT_SECONDS = _env.float("SIGNOFF_CONNECTOR_TIMEOUT_SECONDS", 20)
# What RFC 5321 gives a server to accept a message. Giving up sooner leaves the reply unknown.
SMTP_DATA_TIMEOUT_SECONDS = 600.0
# How long a request that got no answer may still take effect at the provider.
IN_FLIGHT_SECONDS = 600

# Stored secrets are sealed to the public key. Only the delivery role gets the private one.
DELIVERY_KEY = _env.str("SIGNOFF_DELIVERY_KEY", "")
DELIVERY_PUBLIC_KEY = _env.str("SIGNOFF_DELIVERY_PUBLIC_KEY", "")
MAY_UNSEAL = _env.str("SIGNOFF_ROLE", "delivery") == "delivery"
