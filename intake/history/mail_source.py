"""Mail files as threads. Headers say what belongs together, but no ticket has two customers."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from checks.courtesy import courtesy_in
from intake.history.importing import MAX_BATCH_BYTES
from intake.history.mail_index import INBOX, SENT, File, Index, Placed, place_of
from intake.history.mail_reading import OldMail, Reader
from intake.history.records import Kind, LeftOut, Position, Source, Thread, Why
from integrations.models import Mailbox
from mail.files import mail_at
from mail.headers import Address
from mail.mime import Unreadable

logger = logging.getLogger(__name__)

# Mail has no status. A customer's last word is taken to be still unanswered for this long.
OPEN_FOR = timedelta(days=14)
MAX_MAILS_AT_ONCE = 500
_GMAILS_OWN = re.compile(
    "archived|opened|unread|important|starred|category .*|imap_.*|已归档|已打开|未读|重要(邮件)?"
    f"|已加星标|类别.*|{INBOX.pattern}|{SENT.pattern}"
)


class Home(NamedTuple):
    customer: str
    origin: str = ""


def read_mail(files: list[File], mailbox: Mailbox, ours: Collection[str]) -> Source:
    index, reader = Index(files), Reader(mailbox, ours)
    yield from index.read()
    conversations = index.conversations()
    done, total = 0, sum(map(len, conversations))
    for conversation in conversations:
        mails: list[OldMail] = []
        size = 0
        for placed in conversation:
            read = _read(reader, files[placed.file], placed)
            if isinstance(read, LeftOut):
                yield read
            else:
                mails.append(read)
                size += read.entry.size
            done += 1
            # The rest of a huge conversation finds its ticket as a later import would.
            full = len(mails) >= MAX_MAILS_AT_ONCE or size >= 4 * MAX_BATCH_BYTES
            if full or placed is conversation[-1]:
                yield from _threads(mails, mailbox)
                yield Position(done, total)
                mails, size = [], 0


def _read(reader: Reader, file: File, placed: Placed) -> OldMail | LeftOut:
    place = place_of(file, placed.offset, placed.number)
    raw = mail_at(file.path, placed.offset, limit=settings.MAX_MAIL_BYTES)
    at = datetime.fromtimestamp(placed.at, UTC)
    try:
        return reader.read(raw, place=place, folder=file.folder, at=at)
    except Unreadable as error:
        return LeftOut(place, Why.NO_SENDER if error.args[0] == "NO_SENDER" else Why.TOO_LARGE)
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("%s could not be read", place)
        return LeftOut(place, Why.UNREADABLE)


def _threads(mails: list[OldMail], mailbox: Mailbox) -> Iterator[Thread | LeftOut]:
    homes: dict[Home, list[OldMail]] = defaultdict(list)
    home_of: dict[str, Home] = {}
    written = [mail for mail in mails if mail.entry.kind == Kind.CUSTOMER and mail.customers]
    # Trusted homes first: a stranger's must not draw the customer's own mail to it.
    writers = sorted(
        dict.fromkeys(Home(mail.customers[0].email, mail.origin) for mail in written),
        key=lambda home: bool(home.origin),
    )
    # By depth, so that a mail comes after the one that it answers whatever their clocks said.
    for mail in sorted(mails, key=lambda mail: (not mail.customers, len(mail.parsed.references))):
        above = [home_of[each] for each in mail.parsed.references[::-1] if each in home_of]
        home = _home(mail, above, writers, fallback=next(iter(homes), None))
        if host := _copied_in(mail, home, above, homes):
            home, mail = host, _as_participant(mail)
        if home is None:
            yield LeftOut(mail.place, Why.NO_CUSTOMER)
            continue
        if mail.entry.kind == Kind.AGENT and home.customer not in _addresses(mail):
            mail = _as_note(mail)
        homes[home].append(mail)
        known = home_of.get(mail.parsed.message_id)
        if known is None or (known.origin and not home.origin):
            home_of[mail.parsed.message_id] = home
    for home in sorted(homes, key=lambda home: bool(home.origin)):
        yield _thread(home, sorted(homes[home], key=lambda mail: mail.entry.at), mailbox)


def _addresses(mail: OldMail) -> list[str]:
    return [each.email for each in mail.customers]


def _home(
    mail: OldMail, above: list[Home], writers: list[Home], fallback: Home | None
) -> Home | None:
    named = _addresses(mail)
    if not named:  # between colleagues, or a delivery report
        is_forged = mail.origin and not mail.entry.automatic
        return None if is_forged else next(iter(above), fallback)
    if mail.origin:
        return Home(named[0], mail.origin)
    answered = [home for home in above if home.customer in named]
    if mail.entry.kind == Kind.CUSTOMER:
        return min(answered, key=lambda home: bool(home.origin), default=Home(named[0]))
    written_to = (home for home in writers if home.customer in named)
    return [*answered, *written_to, *above, Home(named[0])][0]


def _copied_in(
    mail: OldMail, home: Home | None, above: list[Home], homes: dict[Home, list[OldMail]]
) -> Home | None:
    """The thread that this mail's writer or recipient was copied on, if it is not their own."""
    if home is None or home in above or mail.origin:
        return None
    return next(
        (each for each in above if any(home.customer in m.copied for m in homes[each])), None
    )


def _as_participant(mail: OldMail) -> OldMail:
    if mail.entry.kind != Kind.CUSTOMER:
        return mail
    return replace(mail, entry=replace(mail.entry, kind=Kind.PARTICIPANT), copied=[])


def _as_note(mail: OldMail) -> OldMail:
    """What we wrote to somebody else, such as a courier, was no answer to the customer."""
    body = f"To: {', '.join(mail.parsed.to)}\n\n{mail.entry.body}"
    return replace(mail, entry=replace(mail.entry, kind=Kind.NOTE, body=body), copied=[])


def _thread(home: Home, mails: list[OldMail], mailbox: Mailbox) -> Thread:
    def keys(origin: str) -> list[str]:
        scope = f"mail {mailbox.address} {home.customer} {origin}"
        return list(dict.fromkeys(f"{scope} {each}" for mail in mails for each in mail.ids))

    names = (each.name for m in mails for each in m.customers if each.email == home.customer)
    said = [m for m in mails if m.entry.kind != Kind.NOTE and not m.entry.automatic]
    last = (said or mails)[-1]
    labels = {label for mail in mails for label in mail.labels}
    return Thread(
        place=mails[0].place,
        keys=keys(home.origin),
        # The customer and we may go on in a thread that somebody else began in their name.
        aliases=keys("") if home.origin else (),
        subject=mails[0].parsed.subject,
        customer=Address(home.customer, next(filter(None, names), "")),
        unverified=bool(home.origin),
        created_at=mails[0].entry.at,
        updated_at=last.entry.at,
        completed_at=None if said and _is_unanswered(last, len(said) > 1) else last.entry.at,
        tags=sorted(label for label in labels if not _GMAILS_OWN.fullmatch(label.lower())),
        participants=[address for mail in mails for address in mail.copied],
        entries=[mail.entry for mail in mails],
    )


def _is_unanswered(last: OldMail, continues: bool) -> bool:
    if last.entry.kind == Kind.AGENT or last.entry.at < timezone.now() - OPEN_FOR:
        return False
    archived = any(label.lower() in ("archived", "已归档") for label in last.labels)
    thanks = continues and courtesy_in(last.entry.body, [last.entry.author.name])
    return not (archived or thanks)
