"""Tell mail that a program sent from mail that a person wrote, and read bounces.

In doubt it is a person: a needless ticket costs seconds, and a hidden one a customer.
"""

import re
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from mail import notices
from mail.headers import Address, message_ids
from mail.markers import addresses_in
from mail.mime import File, Part
from mail.senders import Senders, group_addresses


class Automatic(TextChoices):
    AUTO_REPLY = "auto_reply", _("Automatic reply")
    REACTION = "reaction", _("Emoji reaction")
    BOUNCE = "bounce", _("Bounce")
    REPORT = "report", _("Delivery or read report")
    BULK = "bulk", _("Bulk mail")
    LOOP = "loop", _("Our own mail")


_BOUNCE_SUBJECT = re.compile(
    r"(?:undeliverable|undelivered mail returned to sender|returned mail|failure notice|"
    r"mail delivery failed|delivery status notification(?: \(\w+\))?|unzustellbar|non remis|"
    r"系统退信|系統退信|退信通知|未送达|无法投递|無法傳遞|来自\S{1,40}的退信) ?(?:[:：]|$)",
    re.I,
)
_DELAY = re.compile(r"delay|warning|still being retried|moderator|延迟|延遲", re.I)
_DAEMON = re.compile(r"m(?:ail|ailer)?[-_.]?daemon|post[-_.]?master|microsoftexchange[0-9a-f]{32}")
_SERVER = re.compile(
    r"(?:^|[-_.+])(?:owner|bounces?|request|admin(?:istrator)?|daemon|gateway|mailer|robot|system|"
    r"listserv|majordomo|sympa|mailman|no[-_.]?reply)(?:$|[-_.+])"
)
_NO_REPLY = re.compile(r"(?:^|[-_.+])(?:no[-_.]?reply|do[-_.]?not[-_.]?reply)(?:$|[-_.+])")
_DEPARTMENT = re.compile(
    r"(?:sales|info|news(?:letter)?|marketing|offers|hello|support|contact|team|service|help|"
    r"reply|office|shop)(?:$|[-_.+])"
)
_FORM = re.compile(r"\bform\b|\b[ei]nquiry|submission|formular|表单|表單|留言", re.I)
_RESPONDER_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-qq-auto-reply")
_CAMPAIGN_HEADERS = ("x-campaign", "x-campaignid", "x-mailchimp-id")


@dataclass(frozen=True)
class Evidence:
    root: Part
    senders: Senders
    subject: str
    text: str
    mailbox: str

    def value(self, name: str) -> str:
        return self.root.header(name).lower().partition(";")[0].partition("(")[0].strip()

    def in_house(self, address: str) -> bool:
        return f".{Address(address).domain}".endswith(f".{Address(self.mailbox).domain}")

    @property
    def answers(self) -> bool:
        return bool(self.root.header("in-reply-to") or self.root.header("references"))

    @property
    def by_machine(self) -> bool:
        return self.value("return-path") == "<>" or self.value("auto-submitted") not in ("", "no")

    @property
    def precedence(self) -> str:
        return self.value("precedence") or self.value("x-precedence")

    @property
    def relayed(self) -> bool:
        """A contact form is a program too, but it relays a person and names them in Reply-To."""
        sender, customer = self.senders.sender, self.senders.customer
        if customer.email == sender.email or _NO_REPLY.search(customer.local):
            return False
        return customer.domain != sender.domain or not _DEPARTMENT.match(customer.local)


def classify(mail: Evidence) -> Automatic | None:
    if mail.root.get_content_type() == "multipart/report":
        return Automatic.BOUNCE if _reports_failure(mail.root) else Automatic.REPORT
    customer = mail.senders.customer
    if customer.email == mail.mailbox or mail.value("x-loop") == mail.mailbox != "":
        return Automatic.LOOP
    if _is_bounce(mail):
        return Automatic.REPORT if _DELAY.search(mail.subject) else Automatic.BOUNCE
    if _is_reaction(mail):
        return Automatic.REACTION
    if _is_auto_reply(mail):
        return Automatic.AUTO_REPLY
    if mail.value("auto-submitted") != "no" and notices.is_read_receipt(mail.subject, mail.text):
        return Automatic.REPORT
    if _is_mass_mail(mail):
        return Automatic.BULK
    if mail.relayed:
        return None
    if mail.by_machine:
        return Automatic.AUTO_REPLY
    unanswerable = _NO_REPLY.search(customer.local) and not mail.in_house(mail.senders.sender.email)
    return Automatic.BULK if unanswerable else None


def _is_bounce(mail: Evidence) -> bool:
    if mail.value("x-failed-recipients") or (
        mail.by_machine and _BOUNCE_SUBJECT.match(mail.subject)
    ):
        return True
    local = mail.senders.sender.local
    return not mail.relayed and bool(
        _DAEMON.fullmatch(local)
        or notices.is_refusal(mail.subject, mail.text, from_a_server=bool(_SERVER.search(local)))
    )


def _is_reaction(mail: Evidence) -> bool:
    """Gmail's, Outlook's, or one by RFC 9078, which may also come with words."""
    parts = mail.root.leaves
    return (
        any("email-reaction+json" in part.header("content-type") for part in parts)
        or all(part.header("content-disposition").lower().startswith("reaction") for part in parts)
        or notices.is_outlook_reaction(mail.text)
    )


def _is_auto_reply(mail: Evidence) -> bool:
    submitted = mail.value("auto-submitted")
    if (
        submitted.startswith("auto-replied")
        or mail.precedence == "auto_reply"
        or any(mail.value(name) not in ("", "no", "false") for name in _RESPONDER_HEADERS)
    ):
        return True
    suppresses = mail.value("x-auto-response-suppress") == "all"
    return submitted != "no" and notices.is_auto_reply(
        mail.subject, mail.text, answers=mail.answers, suppresses=suppresses
    )


def _is_mass_mail(mail: Evidence) -> bool:
    sender, customer = mail.senders.sender, mail.senders.customer
    if mail.relayed and mail.in_house(sender.email):
        return False
    if any(map(mail.root.header, _CAMPAIGN_HEADERS)):
        return True
    marked = mail.precedence in ("bulk", "junk", "list") or mail.root.header("list-id")
    if not (marked or mail.root.header("list-unsubscribe")):
        return False
    # Groups and the sending services of forms add the same headers to what people write.
    groups = group_addresses(mail.root)
    managed_at = addresses_in(mail.root.header("list-unsubscribe")[:1000])
    is_our_group = any(map(mail.in_house, [*groups, *managed_at]))
    people_post = "mailto:" in mail.value("list-post") and sender.email not in groups
    if people_post or is_our_group or (mail.answers and not marked):
        return False
    names_a_person = not _DEPARTMENT.match(customer.local) or _FORM.search(mail.subject)
    return not (mail.relayed and names_a_person)


def _reports_failure(root: Part) -> bool:
    statuses = [part.content for part in root.children if "-status" in part.get_content_type()]
    if not statuses:
        return "delivery-status" in root.header("content-type").lower()
    return any(re.search(rb"(?im)^action:[ \t]*failed", status) for status in statuses)


def failed_recipients(root: Part) -> set[str]:
    """Whom a bounce says that it could not reach, if it says so in a standard way."""
    reports = (part.content for part in root.children if "-status" in part.get_content_type())
    blocks = re.split(r"\n\s*\n", b"\n\n".join(reports)[:50_000].decode(errors="replace").lower())
    failed = "\n".join(each for each in blocks if re.search(r"(?m)^action:[ \t]*failed", each))
    named = re.findall(r"(?m)^(?:final|original)-recipient:[^;\n]*;\s*<?([^\s<>]+)", failed)
    return {*named, *root.header("x-failed-recipients").lower().replace(",", " ").split()}


def returned_ids(text: str, files: list[File]) -> list[str]:
    """The Message-IDs that a bounce quotes, in its text or in the mail that it encloses."""
    sources = [text, *(file.content[:50_000].decode("latin-1") for file in files[:10])]
    lines = re.findall(r"(?i)message-id:\s{0,10}(<[^<>]{1,250}>)", "\n".join(sources))
    return message_ids("".join(lines[:20]))
