"""Makes the files in this folder. It runs on release 0.1.0's code and packages, not on today's:

    git worktree add /tmp/release bfaa3e1 && /tmp/release/run --version
    PYTHONPATH=/tmp/release /tmp/release/.venv/bin/python tests/release/0.1.0/make.py

On a processor without AVX-512, first replace that environment's vector.so with today's. The shop,
its people and its secrets are made up.
"""

# ruff: noqa: E402, I001 (Django is set up first, and the packages are the release's)
import json
import os
import shutil
import tarfile
import tempfile
from email.message import EmailMessage
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = Path(tempfile.mkdtemp(prefix="signoff-release-"))
HOME = WORK / "home"
os.environ["SIGNOFF_HOME"] = str(HOME)

from config.cli import configure, database_for

configure("shell")

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone
from rest_framework.test import APIClient

from accounts import members
from accounts.access import system_user
from accounts.tokens import create_token
from ai_runs.worker import process_run
from core.tasks import without_waking
from knowledge.availability import hold_versions
from knowledge.indexing import index_versions
from tickets import actions
from tickets.models import Action

SUPPORT = "support@shop.test"
SECRETS = {"mailbox": "mailbox-password", "connector": "sk_test_made_up"}
RETURNS = "You may return any item within %d days of delivery for a full refund."
QUESTION = "How many days do I have to return an item for a refund?"
REFUNDED = "Your refund has been issued."
SUITE = f"""team: support
written_by: model
cases:
  - id: return-window
    failure: A customer is not told how long a return may take.
    ticket: {{subject: Returns, body: "{QUESTION}"}}
    expect: {{sources: [returns]}}
"""
# Number, customer, currency, total, refunded here.
FOREIGN_ORDERS = [
    ("HU1", "hanna", "HUF", "15000", "5000"),
    ("CO1", "camila", "COP", "123400", "23400"),
    ("ID1", "indah", "IDR", "250000", "50000"),
    ("RS1", "rada", "RSD", "4200.50", "1200.25"),
    ("JP1", "jun", "JPY", "9800", "1800"),
]
client = APIClient(HTTP_HOST="127.0.0.1")
tickets = {}


def get(path):
    answer = client.get(f"/api/v1/{path}")
    assert answer.status_code == 200, (path, answer.content)
    return answer


def post(path, body, **options):
    answer = client.post(f"/api/v1/{path}", body, **(options or {"format": "json"}))
    assert answer.status_code < 300, (path, answer.content)
    return answer.json()


def read(name):
    return get(f"tickets/{tickets[name]}/").json()


def command(name, path, **body):
    body["expected_version"] = read(name)["version"]
    return post(f"tickets/{tickets[name]}/{path}/", body)


def file(name, customer, subject, body):
    sender = {"customer_email": f"{customer}@customer.test", "customer_name": customer.title()}
    tickets[name] = post("tickets/", {"subject": subject, "body": body, **sender})["id"]
    process_run(read(name)["run"]["id"])


def deliver(name, subject, body, *, attachment=None, **headers):
    mail = EmailMessage()
    headers |= {"To": SUPPORT, "Subject": subject, "Message_ID": f"<{name}@customer.test>"}
    for header, value in headers.items():
        mail[header.replace("_", "-")] = value
    mail.set_content(body)
    if attachment:
        mail.add_attachment(attachment, "application", "pdf", filename="收据 receipt.pdf")
    filed = post(f"inbound-mail/{SUPPORT}/", bytes(mail), content_type="message/rfc822")
    tickets[name] = filed["ticket_id"]
    process_run(read(name)["run"]["id"])


def claim(action_id, connector):
    Action.objects.filter(pk=action_id).update(due_at=timezone.now())
    return actions.claim_action(action_id, connector=connector, hold_sources=hold_versions)


def perform(reply):
    """Take the executor's steps, with made-up receipts."""
    if deed := reply["depends_on_id"]:
        actions.succeed(claim(deed, "stripe:1"), reference=f"re_{deed[-8:]}")
    actions.succeed(claim(reply["id"], "smtp"), reference=f"<{reply['id']}@shop.test>")


def refund(name, customer, order, amount):
    file(name, customer, f"Dented parcel {order}", f"Order {order} came dented.")
    proposal = {"order": order, "amount": amount}
    return command(name, "replies", body=REFUNDED, kind="refund", proposal=proposal)


def give_coupon(name, customer, **proposal):
    file(name, customer, "Late parcel", "My parcel was a week late.")
    body = "We are sorry about the delay."
    perform(command(name, "replies", body=body, kind="compensate", proposal=proposal))


def set_up():
    actor = system_user()
    team = members.create_team(actor=actor, slug="support", name="Support")
    limits = {"USD": "100", "HUF": "30000", "COP": "400000", "RSD": "9000.50", "JPY": "15000"}
    members.update_team(actor=actor, team=team, name="Support", agent_limits=limits)
    admin = members.create_user(actor=actor, email="admin@shop.test", name="Admin", admin=True)
    agent = members.create_user(actor=actor, email="agent@shop.test", name="Agent")
    members.grant_role(actor=actor, user=agent, team=team, role="agent", limits={"IDR": "900000"})
    token = create_token(actor=actor, user=admin, days=3650)
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")
    servers = {"imap_host": "imap.shop.test", "smtp_host": "smtp.shop.test"}
    mailbox = {"team": "support", "address": SUPPORT, "password": SECRETS["mailbox"]}
    post("mailboxes/", mailbox | servers)
    post("connectors/", {"kind": "stripe", "secret": SECRETS["connector"]})
    for slug, title, text in [
        ("returns", "Returns policy", RETURNS % 14),
        ("returns", "Returns policy", RETURNS % 30),
        ("warranty", "保修政策", "所有耳机自签收之日起保修十二个月。进水损坏不在保修范围内。"),
    ]:
        post("documents/", {"slug": slug, "title": title, "text": text})
        index_versions()
    return token


def add_orders():
    usd = [(f"US{n}", "ada", "USD", "100.00", "") for n in range(1, 7)]
    for number, customer, currency, total, _ in [
        *usd,
        *FOREIGN_ORDERS,
        ("US9", "erin", "USD", "60.00", ""),
    ]:
        order = {"number": number, "customer_email": f"{customer}@customer.test"}
        order |= {"currency": currency, "total": total, "payment_reference": f"pi_{number}"}
        if number == "US1":
            order |= {"items": "2 × Kettle, 1 × 茶壶", "tracking": "1Z999AA10123456784"}
            order |= {"placed_on": "2026-12-01", "delivered_on": "2026-12-05"}
            order |= {"status": "Delivered", "refunded_elsewhere": "10.00"}
            order |= {"product": "kettle", "region": "US"}
        if number == "HU1":
            order |= {"refunded_elsewhere": "1000", "status": "kiszállítva"}
        post("orders/", order)
    coupons = [
        {"code": "SORRY20", "amount": "20.00", "currency": "USD"},
        {"code": "TENOFF", "percent_off": 10, "description": "10% off", "expires_on": "2099-01-01"},
        {"code": "FORINT", "amount": "2000", "currency": "HUF"},
        {"code": "DINAR", "amount": "500.50", "currency": "RSD"},
        {"code": "ADAONLY", "percent_off": 5, "customer_email": "ada@customer.test"},
    ]
    post("coupons/", coupons)


def add_tickets():
    perform(refund("refunded", "ada", "US1", "30.00"))
    failing = refund("refund_failed", "ada", "US2", "30.00")["depends_on_id"]
    actions.fail(claim(failing, "stripe:1"), code="REFUND_FAILED")
    unsure = refund("refund_unknown", "ada", "US6", "15.00")["depends_on_id"]
    actions.doubt(claim(unsure, "stripe:1"), code="NO_ANSWER")
    refund("refund_pending", "ada", "US3", "25.00")
    file("refunded_elsewhere", "ada", "Double charge", "I was charged twice for US4.")
    done = {"order": "US4", "amount": "40.00"}
    command("refunded_elsewhere", "actions", kind="refund", reference="bank-77", proposal=done)
    give_coupon("coupon", "ada", coupon="SORRY20", order="US5")
    give_coupon("coupon_percent", "jun", coupon="TENOFF")
    for number, customer, currency, _, amount in FOREIGN_ORDERS:
        perform(refund(f"refunded_{currency}", customer, number, amount))
    give_coupon("coupon_HUF", "hanna", coupon="FORINT", order="HU1")
    give_coupon("coupon_RSD", "rada", coupon="DINAR", order="RS1")

    file("kept_open", "kim", "Whistling kettle", "My kettle whistles all night.")
    post(f"tickets/{tickets['kept_open']}/notes/", {"body": "Asked the warehouse."})
    upload = {"file": SimpleUploadedFile("manual.txt", b"Descale it monthly.", "text/plain")}
    kept = post(f"tickets/{tickets['kept_open']}/attachments/", upload, format="multipart")
    plan = {"keep_open": True, "attachment_ids": [kept["id"]]}
    perform(command("kept_open", "replies", body="Could you send a photo?", **plan))
    file("confirmed", "cora", "Returns", QUESTION)
    run = read("confirmed")["run"]["id"]
    command("confirmed", "confirmations", ai_run_id=run, action="CONFIRMED")
    perform(read("confirmed")["actions"][0])
    file("waiting_draft", "wen", "Returns", QUESTION)
    assert read("waiting_draft")["status"] == "WAIT_CONFIRM"

    body, pdf = "耳机坏了，保修多久？收据见附件。", b"%PDF-1.4 made up"
    deliver("attachment", "耳机保修", body, attachment=pdf, From="李梅 <mei@customer.test>")
    sender = {"From": "Contact form <forms@website.test>", "Reply_To": "Ada <ada@customer.test>"}
    deliver("reply_to", "Where is my teapot?", "Order US1 has no teapot in it.", **sender)
    perform(refund("erased", "erin", "US9", "20.00"))
    call_command("erase_customer", "erin@customer.test", "--no-input")


def accept_baseline():
    suite = HERE / "suite"
    shutil.rmtree(suite, ignore_errors=True)
    (suite / "cases").mkdir(parents=True)
    (suite / "cases/returns.yaml").write_text(SUITE)
    call_command("run_evals", suite=suite, accept=True)


def shown():
    paths = ["orders/", "coupons/", "mailboxes/", "connectors/", "documents/", "evals/runs/"]
    paths += ["documents/returns/", "documents/returns/versions/1/", "documents/warranty/"]
    paths += ["tickets/", "tickets/?q=whistles", "tickets/?q=耳机", "tickets/?q=US4"]
    paths += ["tickets/?customer_email=ada@customer.test"]
    files = []
    for name, ticket_id in tickets.items():
        paths += [f"tickets/{ticket_id}/", f"tickets/{ticket_id}/trace/"]
        ticket = read(name)
        files += [f"tickets/{ticket_id}/attachments/{f['id']}/" for f in ticket["attachments"]]
        if name in ("attachment", "reply_to"):
            files.append(f"messages/{ticket['messages'][0]['id']}/original/")
    return {
        "answers": {path: get(path).json() for path in paths},
        "files": {path: b"".join(get(path).streaming_content).hex() for path in files},
    }


settings.ALLOWED_HOSTS = ["*"]
with database_for("shell"), without_waking():
    token = set_up()
    add_orders()
    add_tickets()
    accept_baseline()
    record = {"token": token, "secrets": SECRETS, "tickets": tickets, **shown()}
    (HERE / "shown.json").write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n")
    (HERE / "backup.zip").unlink(missing_ok=True)
    call_command("backup", HERE / "backup.zip", "--with-keys")
(HOME / "postgres/server.log").unlink()
with tarfile.open(HERE / "home.tar.xz", "w:xz", preset=3) as archive:
    archive.add(HOME, ".")
shutil.rmtree(WORK)
