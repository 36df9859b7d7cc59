import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from shop.order_sheets import Spelling, import_orders
from tests.conftest import CUSTOMER, make_order, make_ticket
from tests.support.desk import TicketClient, perform, refusal
from tickets.inbox import Inbox
from tickets.models import RiskRule, Ticket

NEW = {"subject": "Hello", "body": "A question", "customer_email": CUSTOMER}
URL = "/api/v1/tickets/"


@pytest.mark.parametrize(
    ("field", "value"),
    [("body", ""), ("body", "  "), ("body", "a\0b"), ("body", "x" * 100_001), ("body", ["a"]),
     ("subject", None), ("subject", "s" * 301), ("customer_email", "nobody"),
     ("customer_email", "a@b.test\nBcc: c@d.test"), ("team", "nope"), ("external_id", "e" * 201)],
    ids=lambda value: repr(value)[:20],
)  # fmt: skip
def test_bad_input_names_its_field(api, agent, field, value):
    answer = api(agent).post(URL, NEW | {field: value})
    assert (answer.status_code, answer.json()["field"]) == (400, field)
    assert field in answer.json()["detail"]
    assert answer.json()["request_id"] == answer["X-Request-ID"]
    assert not Ticket.objects.exists()


@pytest.mark.parametrize(
    ("body", "status"),
    [(b'{"subject": ', 400), (b"[]", 400), (b"\xff\xfe", 400), (b"[" * 100_000, 400), (b"", 400),
     (b'{"subject": "\\ud800"}', 400), (b" " * (10 * 2**20 + 1), 413)],
    ids=lambda value: repr(value)[:20],
)  # fmt: skip
def test_a_malformed_body_is_refused(api, agent, body, status):
    answer = api(agent).generic("POST", URL, body, content_type="application/json")
    assert answer.status_code == status
    assert answer.json().keys() >= {"code", "detail", "request_id"}


@pytest.mark.parametrize(
    "query",
    [
        "status=LOST",
        "cursor=x",
        "cursor=9e9-1",
        "limit=0",
        "assignee=²",
        "q=%00",
        "q=" + "a" * 301,
        "view=x",
    ],
)
def test_a_bad_filter_names_itself(api, agent, query):
    answer = api(agent).get(f"{URL}?{query}")
    assert (answer.status_code, answer.json()["field"]) == (400, query.split("=")[0])


def test_null_means_left_out(api, agent):
    assert api(agent).post(URL, NEW | {"team": None, "external_id": None}).status_code == 201


@pytest.mark.parametrize(
    ("part", "body"), [("triage", '"category": "\\ud800"'), ("assign", '"assignee": 1e999')]
)
def test_an_unusable_value_is_refused(api, agent, ticket, part, body):
    body = f'{{"expected_version": 1, {body}}}'
    answer = api(agent).generic("POST", f"{URL}{ticket.pk}/{part}/", body, "application/json")
    assert answer.status_code == 400


@pytest.mark.parametrize("path", ["orders", "audit-events"])
def test_a_forged_cursor_is_refused(api, admin, path):
    assert refusal(api(admin).get(f"/api/v1/{path}/?cursor=cD1hYmM=")) == (400, "INVALID_CURSOR")


def test_a_hazard_mistaken_for_automatic_mail_keeps_its_flag(team):
    assert make_ticket(team, "The charger caught fire.", automatic=True).needs_supervisor


def test_a_bad_id_is_not_found(api, agent):
    assert refusal(api(agent).get(f"{URL}not-an-id/")) == (404, "NOT_FOUND")


def test_an_external_id_files_one_ticket(api, integration):
    client = api(integration)
    first, again = (client.post(URL, NEW | {"external_id": "42"}) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json() == first.json()
    other = client.post(URL, NEW | {"external_id": "42", "customer_email": "kim@customer.test"})
    assert refusal(other) == (409, "EXTERNAL_ID_USED")


def test_the_order_that_a_customer_names_is_linked_only_if_it_is_theirs(team):
    make_order("A10", product="kettle", region="US")
    make_order("B20", customer_email="kim@customer.test")
    named = make_ticket(team, "订单ａ10坏了")
    assert (named.order.number, named.product, named.region) == ("A10", "kettle", "US")
    assert make_ticket(team, "Orders B20 and A100").order is None


def test_notes_and_drafts_leave_the_version_alone(api, agent, work):
    desk = TicketClient.file(api(agent))
    desk.post("notes", body="Called them")
    desk.post("runs")
    work()
    assert (desk.get()["version"], desk.get()["thread_version"]) == (1, 1)
    desk.post("messages", body="More")
    assert (desk.get()["version"], desk.get()["thread_version"]) == (2, 2)


def test_a_risk_rule_matches_word_forms_and_scripts_in_its_own_team(team, other_team):
    for phrase in ("journalist", "曝光"):
        RiskRule.objects.create(phrase=phrase, team=team, enabled=True)
    RiskRule.objects.create(phrase="question", team=team, enabled=False)
    assert make_ticket(team, "We are JOURNALISTS").risk_level == "high"
    assert make_ticket(team, "我會曝光").risk_level == "high"
    assert make_ticket(team, "A question on my journal").risk_level == "low"
    assert make_ticket(other_team, "I am a journalist").risk_level == "low"


@pytest.mark.parametrize(
    "query", ["kettles leaking", "LEAK kettle", "漏水", "水壺", "王", "a1023", "pat@customer.test"]
)
def test_search_finds_any_word_order_form_and_script(team, agent, query):
    wanted = make_ticket(team, "My kettle leaks. 水壶漏水，订单A1023", customer_name="王芳")
    make_ticket(team, "A lamp flickers", customer_email="kim@other.test")
    assert [row["id"] for row in Inbox(agent).page("all", {"q": query}).rows] == [wanted.pk]


@pytest.mark.parametrize("view", ["open", "all"])
def test_pages_cover_each_ticket_once_also_with_equal_times(api, team, agent, view):
    made = [str(make_ticket(team).pk) for _ in range(7)]
    Ticket.objects.update(waiting_since=Ticket.objects.first().since)
    client, url, seen = api(agent), f"{URL}?limit=3&view={view}", []
    while url:
        page = client.get(url).json()
        seen, url = seen + [row["id"] for row in page["results"]], page["next"]
    assert seen == (made if view == "open" else made[::-1])


def test_counts_cover_only_what_the_user_sees(team, other_team, agent, editor):
    make_ticket(team), make_ticket(team, "It caught fire"), make_ticket(other_team)
    counts = {"review": 0, "mine": 0, "unassigned": 2, "escalated": 1, "open": 2, "done": 0}
    assert Inbox(agent).counts() == counts | {"tasks": 0, "queue": 1, "waiting": 0}
    assert set(Inbox(editor).counts().values()) == {0}


def test_a_shared_ticket_is_read_only(api, agent, outsider):
    desk = TicketClient.file(api(agent))
    guest = desk.by(api(outsider))
    desk.post("share", email=outsider.email)
    assert [row["id"] for row in guest.client.get(URL).json()["results"]] == [desk.id]
    assert guest.reply().status_code == guest.post("notes", body="Hi").status_code == 403
    desk.post("share", email=outsider.email, shared=False)
    assert guest.client.get(desk.url).status_code == 404


def test_a_file_goes_with_its_reply_and_downloads_as_inert_bytes(api, agent):
    desk, other = TicketClient.file(api(agent)), TicketClient.file(api(agent))
    page = SimpleUploadedFile("label.html", b"<script>1</script>", "text/html")
    kept = desk.client.post(f"{desk.url}attachments/", {"file": page}, format="multipart").json()
    assert refusal(other.reply(attachment_ids=[kept["id"]])) == (400, "UNKNOWN_ATTACHMENT")
    assert other.client.get(f"{other.url}attachments/{kept['id']}/").status_code == 404

    perform(desk.reply(attachment_ids=[kept["id"]]).json()["id"])
    assert desk.get()["attachments"][0]["message_id"] == desk.get()["messages"][-1]["id"]
    download = desk.client.get(f"{desk.url}attachments/{kept['id']}/")
    assert download.getvalue() == b"<script>1</script>"
    assert download["Content-Type"] == "application/octet-stream"
    assert download["Content-Disposition"].startswith("attachment")


def test_orders_load_all_or_none_with_exact_amounts(api, integration):
    client = api(integration)
    good = {"number": "j1", "customer_email": CUSTOMER, "currency": "jpy", "total": "500"}
    answer = client.post("/api/v1/orders/", [good, good | {"number": "J2", "total": "1.5"}])
    assert (answer.json()["field"], answer.json()["detail"][:6]) == ("total", "Row 2:")
    assert client.get("/api/v1/orders/").json()["results"] == []

    assert client.post("/api/v1/orders/", good).json() == {"saved": 1}
    [order] = client.get("/api/v1/orders/").json()["results"]
    assert (order["number"], order["total"], order["currency"]) == ("J1", "500", "JPY")


def test_an_update_keeps_what_it_does_not_mention(supervisor):
    make_order(refunded_elsewhere="40", payment_reference="pi_1")
    sheet = f"order number,email,total,currency,status\nA1023,{CUSTOMER},49.00,USD,delivered\n"
    import_orders(actor=supervisor, data=sheet.encode(), filename="a.csv", spelling=Spelling())
    order = make_order(tracking="Z1")
    assert (order.refunded_elsewhere, order.payment_reference) == (4000, "pi_1")
    assert (order.status, order.tracking) == ("delivered", "Z1")


def test_an_oversized_form_is_refused_before_it_is_read(client, agent):
    client.force_login(agent)
    assert client.post("/tickets/new/", CONTENT_LENGTH=str(2**30)).status_code == 413
