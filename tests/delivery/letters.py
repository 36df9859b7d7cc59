"""Raw mails for tests. Headers and bodies may be text or bytes, and are written as given."""

import base64
from itertools import count

SUPPORT = "support@shop.test"
_numbers = count(1)


def _bytes(value):
    return value if isinstance(value, bytes) else value.encode()


def part(body, content_type="text/plain; charset=utf-8", **headers):
    headers = {"content_type": content_type, **headers}
    lines = [
        name.rstrip("_").replace("_", "-").title().encode() + b": " + _bytes(value) + b"\r\n"
        for name, value in headers.items()
        if value is not None
    ]
    return b"".join(lines) + b"\r\n" + _bytes(body)


def file_part(content, name, content_type="application/pdf", **headers):
    return part(
        base64.encodebytes(content),
        content_type,
        content_transfer_encoding="base64",
        content_disposition=b'attachment; filename="%s"' % _bytes(name),
        **headers,
    )


def multipart(*parts, kind="mixed"):
    """A body and its content type: `letter(*multipart(...))` or `part(*multipart(...))`."""
    boundary = b"b%d-" % next(_numbers)
    body = b"".join(b"--%s\r\n%s\r\n" % (boundary, each) for each in parts)
    return body + b"--%s--\r\n" % boundary, f'multipart/{kind}; boundary="{boundary.decode()}"'


def letter(body="Where is my parcel?", content_type="text/plain; charset=utf-8", **headers):
    defaults = {
        "from_": "Ada Bell <ada@example.com>",
        "to": SUPPORT,
        "subject": "My order",
        "message_id": f"<{next(_numbers)}@example.com>",
    }
    return part(body, content_type, **(defaults | headers))


def bounce(message_id, action="failed"):
    status = f"Reporting-MTA: dns; mx.example.com\r\n\r\nAction: {action}\r\nStatus: 5.1.1\r\n"
    return letter(
        *multipart(
            part("No such mailbox."),
            part(status, "message/delivery-status"),
            part(f"From: {SUPPORT}\r\nMessage-ID: {message_id}\r\n\r\nHello", "message/rfc822"),
            kind="report; report-type=delivery-status",
        ),
        from_="MAILER-DAEMON@mx.example.com",
        subject="Undelivered Mail Returned to Sender",
    )
