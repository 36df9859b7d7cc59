"""Each published limit, at and past its edge, on a real server with capped memory and time."""

import json
import random
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from urllib.parse import urlsplit

import pytest

from tests.faults.installation import Installation
from tests.support.processes import ROOT

pytestmark = pytest.mark.chaos

MEMORY = 2**30
MB = 2**20
_numbers = count()


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    """A client whose every call gets a minute, of a web process that gets 1 GB."""
    with Installation(tmp_path_factory.mktemp("limits") / "data") as installation:
        installation.set_up()
        web = installation.serve("web", SIGNOFF_WEB_WORKERS=1, SIGNOFF_LOG_LEVEL="WARNING")
        for process in web.role("web").children():
            process.rlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        client = installation.client(web, "admin")
        client.post("mailboxes/", team="support", address="help@shop.test")
        yield client
        assert '"level": "ERROR"' not in web.output()


def words(length):
    return ("退款 order A1023, $5. Thank you " * (length // 20 + 1))[: length - 1] + "x"


def ticket_with(admin, **fields):
    ticket = {"subject": "A", "body": "B", "customer_email": "ann@example.com"}
    return admin.request("POST", "tickets/", json=ticket | fields)


def on_ticket(admin, path, **request):
    ticket = admin.open_ticket()
    if "json" in request:
        request["json"] |= {"expected_version": ticket["version"]}
    return admin.request("POST", f"tickets/{ticket['id']}/{path}", **request)


def raw(admin, path, body, kind="application/json"):
    return admin.request("POST", path, data=body, headers={"Content-Type": kind})


def padded_json(admin, size):
    body = json.dumps({"subject": "A", "body": "B", "customer_email": "ann@example.com"})
    return raw(admin, "tickets/", body.ljust(size))


def orders(admin, rows):
    order = {"total": "1.00", "currency": "USD", "customer_email": "bulk@example.com"}
    return admin.request("POST", "orders/", json=[order | {"number": f"B{n}"} for n in range(rows)])


def document(admin, length):
    fields = {"slug": f"d{next(_numbers)}", "title": "Long", "text": words(length)}
    return admin.request("POST", "documents/", json=fields)


def mail(admin, rest, size=0):
    head = f"From: bo@example.com\nSubject: A\nMessage-ID: <{next(_numbers)}@example.com>\n"
    whole = (head + rest).encode().ljust(size)
    return raw(admin, "inbound-mail/help@shop.test/", whole, "message/rfc822")


def large_mail(admin, size):
    lines = ("QUJD" * 19 + "\n") * (size // 77 - 10)
    headers = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n"
    return mail(admin, headers + lines, size)


def mail_of_parts(admin, parts):
    body = "--b\n\nHello\n" * parts
    return mail(admin, f"Content-Type: multipart/mixed; boundary=b\n\n{body}--b--\n")


def nested_mail(admin, depth):
    levels = (f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(depth))
    return mail(admin, "".join(levels) + "\nHello\n")


# Name: the limit, the answer past it, and a request of a given size.
LIMITS = {
    "json": (10 * MB, 413, padded_json),
    "subject": (300, 400, lambda c, n: ticket_with(c, subject=words(n))),
    "name": (120, 400, lambda c, n: ticket_with(c, customer_name=words(n))),
    "message": (100_000, 400, lambda c, n: ticket_with(c, body=words(n))),
    "reply": (20_000, 400, lambda c, n: on_ticket(c, "replies/", json={"body": words(n)})),
    "note": (20_000, 400, lambda c, n: on_ticket(c, "notes/", json={"body": words(n)})),
    "file": (18 * MB, 413, lambda c, n: on_ticket(c, "attachments/", files={"file": b"x" * n})),
    "orders": (5000, 400, orders),
    "document": (2_000_000, 400, document),
    "mail": (40 * MB, 413, large_mail),
    "mail parts": (500, 202, mail_of_parts),
    "mail depth": (20, 202, nested_mail),
    "mail lines": (1_000_000, 202, lambda c, n: mail(c, "\n" + "a\n" * (n - 4))),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_holds_at_its_edge_and_refuses_past_it(admin, name):
    limit, refusal, send = LIMITS[name]
    at, past = send(admin, limit), send(admin, limit + 1)
    print(f"Result: {name} took {at.elapsed.total_seconds():.2f} s at its limit")
    assert at.ok and at.status_code != refusal, at.text[:300]
    assert past.status_code == refusal, past.text[:300]


def test_large_mails_at_once_fit_in_the_memory_of_one(admin, short):
    with ThreadPoolExecutor(8) as senders:
        answers = senders.map(large_mail, [admin] * 8, [37 * MB] * (4 if short else 8))
        assert {answer.status_code for answer in answers} == {201}


def test_sign_ins_that_never_finish_keep_nobody_out(admin):
    head = (
        "POST /accounts/login/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 100\r\n"
        f"Cookie: csrftoken={'a' * 32}\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\n"
    )
    with ExitStack() as open_sockets:
        for _ in range(200):
            stalled = socket.create_connection(("127.0.0.1", urlsplit(admin.url).port))
            open_sockets.enter_context(stalled).sendall(f"{head}login=".encode())
        assert ticket_with(admin).elapsed.total_seconds() < 15


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deeply_nested_json_is_refused(admin, opening):
    assert raw(admin, "tickets/", opening * 1_000_000).status_code == 400


UNITS = [
    *" \n0a-.,@$/:*(<已退零\u200b\u0301\ufdfa",
    *("1,", "1 ", "a.", "a@", "4111 ", "http://", "not ", "we have ", "your refund ", "password "),
    *("已经为您", "验证码", "if ", "> ", "On Monday, Ann wrote:\n", "&amp;", "<div>", "=?utf-8?q?"),
]


@pytest.mark.parametrize("unit", UNITS, ids=ascii)
def test_repetition_hangs_no_text_rule_or_mail_reader(admin, unit):
    def repeated(length):
        return f"x{unit * (length // len(unit) - 2)}x"

    answers = [
        ticket_with(admin, body=repeated(100_000)),
        on_ticket(admin, "replies/", json={"body": repeated(20_000)}),
        *(
            mail(admin, f"Content-Type: text/{kind}; charset=utf-8\n\n{repeated(300_000)}")
            for kind in ("plain", "html")
        ),
    ]
    print(f"Result: {unit!a} took {max(it.elapsed.total_seconds() for it in answers):.2f} s")
    assert all(answer.status_code < 500 for answer in answers)


def test_damaged_mail_is_filed_or_set_aside(admin, short):
    chance = random.Random(7)
    mails = [path.read_bytes() for path in sorted(ROOT.glob("tests/delivery/mails/*.eml"))]
    for _ in range(100 if short else 3000):
        damaged = bytearray(chance.choice(mails))
        for _ in range(chance.randint(1, 8)):
            other, at = chance.choice(mails), chance.randrange(len(damaged))
            start = chance.randrange(len(other))
            piece = other[start : start + chance.randint(1, 80)]
            insert = chance.choice([piece, piece * 50, chance.randbytes(3), b"\n", b"\0", b""])
            damaged[at : at + chance.randint(0, 20)] = insert
        answer = raw(admin, "inbound-mail/help@shop.test/", bytes(damaged), "message/rfc822")
        assert answer.status_code in (200, 201, 202), bytes(damaged)
