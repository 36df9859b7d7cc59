"""Who sent a mail, and whom it names to answer."""

import re
from dataclasses import dataclass

from mail.headers import Address, addresses, first_address
from mail.mime import Part, Unreadable

UNKNOWN_SENDER = "sender@unknown.invalid"
UNKNOWN_POSTER = "?"

_LIST_ADDRESS = re.compile(r"(?:mailto:|^list )([^\s<>;?]{1,64}@[^\s<>;?]{1,189})")
_LIST_ID = re.compile(r"([^\s<>.]+)\.([^\s<>]+)>?\s*$")
_POSTER_HEADERS = ("x-original-from", "x-original-sender", "x-mailfrom")


@dataclass(frozen=True)
class Senders:
    sender: Address  # From
    customer: Address  # where a reply goes
    # Set when From is a group's own address: the member that it names, or UNKNOWN_POSTER.
    poster: str = ""


def senders_of(root: Part, charset: str | None, mailbox: str, assumed_sender: str) -> Senders:
    found = (
        first_address(root.header(name), charset)
        for name in ("reply-to", "from", "sender", "return-path")
    )
    reply_to = next(found)
    sender = next(filter(None, found), None)
    if sender is None and reply_to is not None:
        sender = Address(UNKNOWN_SENDER)
    sender = sender or _stand_in(root, assumed_sender)
    groups = group_addresses(root)
    if reply_to and reply_to.email in (mailbox, sender.email, *groups):
        reply_to = None
    if sender.email not in groups:
        return Senders(sender, reply_to or sender)
    # A group that rewrites From gives one address to all its writers.
    named = (first_address(root.header(name), charset) for name in _POSTER_HEADERS)
    poster = next(filter(None, named), reply_to) or _copied_poster(root, sender, charset)
    return Senders(sender, reply_to or poster or sender, poster.email if poster else UNKNOWN_POSTER)


def origin_of(trust: str, sender: Address, poster: str) -> str:
    """The same for two mails only if one sender sent both the same way. Empty if nobody knows."""
    if poster == UNKNOWN_POSTER or sender.email == UNKNOWN_SENDER:
        return ""
    return f"{trust} {sender.email} {poster}".strip()


def group_addresses(root: Part) -> set[str]:
    """The addresses of the group or mailing list that passed this mail on."""
    posts = (root.header(name).lower().strip() for name in ("list-post", "mailing-list"))
    found = {address for value in posts for address in _LIST_ADDRESS.findall(value)}
    if list_id := _LIST_ID.search(root.header("list-id").lower()[:300]):
        found.add("@".join(list_id.groups()))
    return found


def _copied_poster(root: Part, group: Address, charset: str | None) -> Address | None:
    """Mailman sends as "Ada via Shop", and may put Ada's own address in Cc."""
    copied = addresses(root.header("cc"), charset)
    return next((each for each in copied if group.name.startswith(f"{each.name} via ")), None)


def _stand_in(root: Part, assumed_sender: str) -> Address:
    if assumed_sender:
        return Address(assumed_sender)
    if "daemon" not in root.header("from").lower() and "<>" not in root.header("return-path"):
        raise Unreadable("NO_SENDER")
    return Address("mailer-daemon@unknown.invalid")  # servers may sign a bounce with no domain
