"""One ticket as a REST client sees it, and the returns policy that answers it."""

from django.utils import timezone

from desk import actions
from tests.conftest import CUSTOMER
from tests.support.knowledge import publish
from tickets.models import Action

QUESTION = "How many days do I have to return an item for a refund?"
RETURNS = "You may return any item within 30 days of delivery for a full refund."
REFUNDED = "Your refund of $49.00 has been issued."
REFUND = {"kind": "refund", "proposal": {"order": "A1023", "amount": "49.00"}}


def publish_returns(text=RETURNS, **options):
    return publish("returns", "Returns policy", text, **options)


class TicketClient:
    def __init__(self, client, ticket_id):
        self.client, self.id = client, ticket_id
        self.url = f"/api/v1/tickets/{ticket_id}/"

    @classmethod
    def file(cls, client, body=QUESTION, **fields):
        new = {"subject": "Returns", "body": body, "customer_email": CUSTOMER} | fields
        answer = client.post("/api/v1/tickets/", new)
        assert answer.status_code == 201, answer.json()
        return cls(client, answer.json()["id"])

    def by(self, client):
        return TicketClient(client, self.id)

    def get(self, part=""):
        answer = self.client.get(self.url + part)
        assert answer.status_code == 200, answer.json()
        return answer.json()

    def post(self, part, **fields):
        """Send a command against the ticket's present version, unless `fields` names another."""
        if "expected_version" not in fields:
            fields["expected_version"] = self.get()["version"]
        return self.client.post(f"{self.url}{part}/", fields)

    def decide(self, action="CONFIRMED", **fields):
        fields = {"ai_run_id": self.get()["run"]["id"]} | fields
        return self.post("confirmations", action=action, **fields)

    def reply(self, body="Hello, we are looking into it.", **fields):
        return self.post("replies", body=body, **fields)

    def actions(self):
        return [(each["kind"], each["status"]) for each in self.get()["actions"]]


def refusal(answer):
    return answer.status_code, answer.json().get("code")


def end_undo_window():
    Action.objects.filter(status="PENDING").update(due_at=timezone.now())


def claim(action_id):
    """Take an action as the executor would, for tests that decide its fate themselves."""
    end_undo_window()
    return actions.claim_action(action_id, connector="test")


def perform(action_id):
    action = claim(action_id)
    if action:
        actions.succeed(action, reference="receipt-1")
    return action
