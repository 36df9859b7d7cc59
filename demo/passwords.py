"""The one password of the demo accounts."""

import secrets

from django.conf import settings
from django.contrib.auth.hashers import make_password

from accounts.models import User
from audit.trail import record, service
from demo.identity import DOMAIN, LOGINS


@service
def set_demo_password() -> str:
    """SIGNOFF_DEMO_PASSWORD, or else one that is generated once and kept in the data folder."""
    password: str = settings.DEMO_PASSWORD or _generated()
    accounts = User.objects.filter(email__in=[f"{login}@{DOMAIN}" for login in LOGINS])
    # Hashing is slow by design, so the accounts share one hash and it is tested once.
    hashes = {account.password: account for account in accounts}
    if not all(account.check_password(password) for account in hashes.values()):
        accounts.update(password=make_password(password))
        record("demo.password_set", actor=None)
    return password


def _generated() -> str:
    path = settings.SIGNOFF_HOME / "demo-password"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text("-".join(secrets.token_hex(2) for _group in range(4)))
    return str(path.read_text().strip())
