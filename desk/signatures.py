"""Signatures: everybody may keep their own, and supervisors keep the team's."""

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.access import Perm, access_team, require_anywhere
from accounts.models import User
from audit.trail import record, service
from core.database import advisory_lock
from core.errors import Conflict, Invalid
from core.ids import new_id
from core.inputs import clean_text
from desk.reply_checks import check_reply
from tickets.models import Signature, Ticket

MAX_SIGNATURE_CHARS = 1000
AGENT = "{agent}"


def signature_for(user: User | None, ticket: Ticket) -> str:
    """The person's own, or else the team's. No user is auto-send."""

    def read() -> list[Signature]:
        theirs = Q(team_id=ticket.team_id) | (Q(owner=user) if user else Q())
        return list(Signature.objects.filter(theirs).order_by("owner_id"))  # Nulls come last.

    # Kept with the user's grants, so that opening and confirming a ticket cost no query.
    signatures = user.remembered(f"signatures-{ticket.team_id}", read) if user else read()
    chinese = ticket.language.startswith("zh")
    texts = ((chinese and each.chinese_text) or each.text for each in signatures)
    return _signed_by(next(filter(None, texts), ""), user.name if user else "")


def _signed_by(text: str, name: str) -> str:
    lines = (line for line in text.split("\n") if name or AGENT not in line)
    return "\n".join(lines).replace(AGENT, name).strip()


def read_signature(*, actor: User, team: str = "") -> Signature:
    """`team` is a slug. Without one it is the actor's own."""
    return _stored(actor, Perm.WORK_TICKETS, team)


@service
def save_signature(
    *,
    actor: User,
    team: str = "",
    text: str,
    chinese_text: str = "",
    expected_version: int | None = None,
) -> Signature:
    advisory_lock("signatures")
    signature = _stored(actor, Perm.SUPERVISE, team)
    if expected_version not in (None, signature.version):
        detail = _("The signature has changed since you loaded it. Nothing was saved.")
        raise Conflict("STALE_VERSION", detail, current_version=signature.version)
    signature.text = _clean(text, "text")
    signature.chinese_text = _clean(chinese_text, "chinese_text")
    signature.version += 1
    signature.save()
    if team:
        User.objects.update(grants_version=new_id())
    actor.grants_changed()
    record("signature.saved", actor=actor, target=signature)
    return signature


def _stored(actor: User, team_perm: str, slug: str) -> Signature:
    require_anywhere(actor, Perm.WORK_TICKETS)
    whose = {"team": access_team(actor, team_perm, slug)} if slug else {"owner": actor}
    return Signature.objects.filter(**whose).first() or Signature(**whose)


def _clean(text: str, field: str) -> str:
    """What no ticket's record supports would stop every reply, so it is refused here."""
    text = clean_text(text, field=field, limit=MAX_SIGNATURE_CHARS, required=False)
    if findings := check_reply(Ticket(), text.replace(AGENT, "Agent")):
        raise Invalid(findings[0].code, findings[0].detail, field=field)
    return text
