"""Tell mail that a program sent from mail that a person wrote, and read bounces."""

import re

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from mail.headers import Address, message_ids
from mail.mime import File, Part


class Automatic(TextChoices):
    AUTO_REPLY = "auto_reply", _("Automatic reply")
    BOUNCE = "bounce", _("Bounce")
    REPORT = "report", _("Delivery or read report")
    BULK = "bulk", _("Bulk mail")
    LOOP = "loop", _("Our own mail")


_AUTO_REPLY = (
    r"auto(?:matic|mated)?[ -]?(?:reply|replied|response|responder|answer)|"
    r"out of (?:the )?office(?: auto ?reply| reply| notice| notification)?|ooo|"
    r"(?:vacation|holiday|away|absence) (?:reply|response|notice|message)|"
    r"automatische antwort|abwesenheits?(?:notiz|nachricht|meldung)|abwesend|réponse automatique|"
    r"respuesta automática|fuera de la oficina|risposta automatica|resposta automática|"
    r"automatisch antwoord|automatiskt? svar|autosvar|automaattinen vastaus|"
    r"odpowiedź automatyczna|автоматический ответ|автоответ|"
    r"(?:qq ?邮箱|假期|休假|外出|系统)?自[动動](?:回复|答复|回覆|答覆|回復|回信|返信|応答)|"
    r"不在(?:办公室|辦公室|通知)|자동 ?(?:회신|응답|답장)"
)
# The phrase must be a label: "Out of office next week, can you …" is a person.
_AUTO_SUBJECT = re.compile(
    rf"^(?:\[ext\w*\] ?)?[\[【(（*]* ?(?:{_AUTO_REPLY}) ?(?:[:：\]】)）*]|re:|$)"
    rf"|[\[【(（](?:{_AUTO_REPLY})[\]】)）]$|^auto: .* is out of the office",
    re.I,
)
_AUTO_TEXT = re.compile(
    r"^\W{0,5}(?:this (?:e-?mail |message )?is an? auto(?:matic|mated|-generated)?[ -]?"
    r"(?:reply|response|acknowledge?ment)\b(?![^.\n]*\?)|"
    r"(?:[您你]好[，,！!]? ?)?(?:这|這|此|本)(?:封?[邮郵]件)?(?:是|为|為)[^，。,？?\n]{0,14}"
    r"自[动動](?:回复|答复|回覆)(?:的?[邮郵]件|信)?(?:[，。,.！!]|$)|このメールは自動(?:返信|応答))",
    re.I | re.M,
)
_RECEIPT_SUBJECT = re.compile(r"(?:read|not read|gelesen|已读|已讀|已读回执|阅读回执) ?[:：]", re.I)
_BOUNCE_SUBJECT = re.compile(
    r"(?:undeliverable|undelivered mail returned to sender|returned mail|failure notice|"
    r"mail delivery failed|delivery status notification(?: \(\w+\))?|unzustellbar|non remis|"
    r"系统退信|系統退信|退信通知|未送达|无法投递|無法傳遞|来自\S{1,40}的退信) ?(?:[:：]|$)",
    re.I,
)
_DELAY = re.compile(r"delay|warning|still being retried|延迟|延遲", re.I)
_DAEMON = re.compile(r"mailer[-_.]?daemon|mail[-_.]daemon|postmaster|microsoftexchange[0-9a-f]{32}")
_NO_REPLY = re.compile(r"(?:^|[-_.+])(?:no[-_.]?reply|do[-_.]?not[-_.]?reply)(?:$|[-_.+])")
_RESPONDER_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-qq-auto-reply")
_LIST_HEADERS = ("list-id", "list-unsubscribe", "x-campaign", "x-campaignid", "x-mailchimp-id")


def classify(
    root: Part, *, sender: Address, customer: Address, subject: str, text: str, mailbox: str
) -> Automatic | None:
    def value(name: str) -> str:
        return re.split(r"[;(]", root.header(name).lower())[0].strip()

    submitted, precedence = value("auto-submitted"), value("precedence") or value("x-precedence")
    is_report = root.get_content_type() == "multipart/report"
    if is_report:
        return Automatic.BOUNCE if _reports_failure(root) else Automatic.REPORT
    if customer.email == mailbox or value("x-loop") == mailbox != "":
        return Automatic.LOOP
    no_return = value("return-path") == "<>"
    # A shop's contact form is a program too, but it relays a person and names them in Reply-To.
    relayed = customer.domain != sender.domain and not _NO_REPLY.search(customer.local)
    from_daemon = _DAEMON.fullmatch(sender.local) and not relayed
    by_machine = no_return or submitted not in ("", "no")
    if (
        value("x-failed-recipients")
        or from_daemon
        or (by_machine and _BOUNCE_SUBJECT.match(subject))
    ):
        return Automatic.REPORT if _DELAY.search(subject) else Automatic.BOUNCE
    if (
        submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or any(value(name) not in ("", "no", "false") for name in _RESPONDER_HEADERS)
        or (submitted != "no" and (_AUTO_SUBJECT.search(subject) or _AUTO_TEXT.search(text[:200])))
    ):
        return Automatic.AUTO_REPLY
    if submitted != "no" and _RECEIPT_SUBJECT.match(subject):
        return Automatic.REPORT
    # A support address may itself be a group that passes customers' mail on.
    via_our_group = mailbox and mailbox in (value("list-post") + root.header("mailing-list"))
    if not via_our_group and any(map(root.header, _LIST_HEADERS)):
        return Automatic.BULK
    in_house = f".{sender.domain}".endswith(f".{Address(mailbox).domain}")
    if precedence in ("bulk", "junk", "list") and not (via_our_group or (relayed and in_house)):
        return Automatic.BULK
    if relayed:
        return None
    if by_machine:
        return Automatic.AUTO_REPLY
    return Automatic.BULK if _NO_REPLY.search(customer.local) and not in_house else None


def _reports_failure(root: Part) -> bool:
    statuses = [part.content for part in root.children if "-status" in part.get_content_type()]
    if not statuses:
        return "delivery-status" in root.header("content-type").lower()
    return any(re.search(rb"(?im)^action:[ \t]*failed", status) for status in statuses)


def returned_ids(text: str, files: list[File]) -> list[str]:
    """The Message-IDs that a bounce quotes, in its text or in the mail that it encloses."""
    sources = [text, *(file.content[:50_000].decode("latin-1") for file in files[:10])]
    lines = re.findall(r"(?i)message-id:\s{0,10}(<[^<>]{1,250}>)", "\n".join(sources))
    return message_ids("".join(lines[:20]))
