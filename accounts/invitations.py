"""Links with which people set their own password, so that no admin ever knows it."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urljoin

from django.conf import settings
from django.core import mail, signing
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from accounts.access import require_admin
from accounts.members import clean_password
from accounts.models import User
from audit.trail import record, service
from core.errors import Invalid, NotFound

VALID_FOR = timedelta(days=7)
_SALT = "signoff.invitation"


@dataclass(frozen=True)
class Invitation:
    user: User
    link: str
    mailed: bool


def can_send_mail() -> bool:
    """Signoff's own mail backend needs a mailbox, and says so. Django's always try."""
    return bool(getattr(mail.get_connection(), "can_send", True))


@service
def invite(*, actor: User, user: User, by_mail: bool, site_url: str = "") -> Invitation:
    """`site_url` is for a desk with no public address. A password that is set keeps working."""
    require_admin(actor)
    if user.is_system or not user.is_active:
        raise Invalid("USER_INACTIVE", _("%s is deactivated, so there is no link.") % user.email)
    if not (site_url := settings.PUBLIC_URL or site_url):
        raise Invalid("NO_PUBLIC_URL", _("Set SIGNOFF_PUBLIC_URL, which the link starts with."))
    if not user.has_usable_password():
        # Each unusable password is a new random one, which ends the earlier links.
        user.set_unusable_password()
        user.save(update_fields=["password"])
    key = signing.dumps([user.pk, _state(user)], salt=_SALT)
    link = urljoin(site_url, reverse("accept_invitation", query={"key": key}))
    mailed = by_mail and can_send_mail()
    if mailed:
        context = {"inviter": actor, "user": user, "link": link, "days": VALID_FOR.days}
        body = render_to_string("account/email/invitation.txt", context).strip()
        mail.send_mail(_("Choose your password for Signoff"), body, None, [user.email])
    record("user.invited", actor=actor, target=user, mailed=mailed)
    return Invitation(user, link, mailed)


def invited_user(key: str) -> User | None:
    try:
        pk, state = signing.loads(key, salt=_SALT, max_age=VALID_FOR)
    except signing.BadSignature:
        return None
    user = User.objects.people().filter(pk=pk, is_active=True).first()
    return user if user and constant_time_compare(state, _state(user)) else None


@service
def accept_invitation(*, key: str, password: str) -> User:
    """It signs nobody in, so a second factor is still asked for."""
    user = invited_user(key)
    if user is None:
        raise NotFound
    unused = User.objects.filter(pk=user.pk, password=user.password)
    user.set_password(clean_password(password))
    if not unused.update(password=user.password):
        raise NotFound
    user.sessions.all().delete()
    record("user.password_set", actor=user, target=user)
    return user


def _state(user: User) -> str:
    """A link ends once its person has set a password or signed in."""
    return salted_hmac(_SALT, f"{user.password}{user.last_login}", algorithm="sha256").hexdigest()
