"""Who is in the demo shop, and whether a database is its."""

from audit.models import AuditEvent

DOMAIN = "demo.test"
LOGINS = ("agent", "supervisor", "editor", "auditor", "admin", "outsider")


def is_demo_database() -> bool:
    return AuditEvent.objects.filter(name="demo.seeded").exists()
