from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from tests.delivery.letters import SUPPORT, letter

ADA = "ada@example.com"
START = datetime(2025, 3, 3, 9, tzinfo=UTC)


def old(name, *body, hour=0, after="", since=START, **headers):
    """A mail whose Message-ID is `name`, answering those that `after` lists."""
    references = " ".join(f"<{each}@old.test>" for each in after.split()) or None
    defaults = {
        "date": format_datetime(since + timedelta(hours=hour)),
        "message_id": f"<{name}@old.test>",
        "references": references,
        "subject": "Re: My order" if after else "My order",
    }
    return letter(*(body or [name]), **defaults | headers)


def answer(name, *body, **headers):
    return old(name, *body, **{"from_": f"Sam at Shop <{SUPPORT}>", "to": ADA} | headers)


def mbox(folder, *mails, name="all.mbox"):
    envelope = b"From 17@xxx Mon Mar 03 09:00:00 +0000 2025\n"
    path = folder / name
    path.write_bytes(b"".join(envelope + mail + b"\n\n" for mail in mails))
    return path


def conversation():
    return [
        old("ask", "Where is my kettle?"),
        answer(
            "tell",
            "It left today.\n\nOn Monday, Ada wrote:\n> Where is my kettle?",
            hour=1,
            after="ask",
        ),
        old("again", "It has a dent.", hour=30, after="ask tell"),
        answer("last", "We will send another.", hour=31, after="ask tell again"),
    ]


STORY = [
    ("customer", "Where is my kettle?"),
    ("agent", "It left today."),
    ("customer", "It has a dent."),
    ("agent", "We will send another."),
]
