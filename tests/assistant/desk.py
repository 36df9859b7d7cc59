"""An agent, a drafted ticket and a scripted model, driven over REST as a chat bot would."""

from desk.runs import latest_run
from tests.conftest import api_client, make_ticket
from tests.fakes.model_server import suggestion

POLICY = "You may return an item within 7 days of delivery for a full refund."
SHORT = "You have 7 days to return it."
REFUND = {
    "action": "refund",
    "proposal": {"order": "A1023", "amount": "20.00"},
    "draft_reply": "We will refund $20.00.",
}


def use(tool, **arguments):
    return {"tool": tool, **arguments}


def stage(amends=None, **changes):
    """A step that stages a sound draft, but for `changes`."""
    changes = {"draft_reply": SHORT} | changes
    return lambda given: use("stage", draft=suggestion(given, **changes), amends=amends)


class Model:
    """Classifies as `intent`, and plays `steps` in each tool loop; the last one repeats."""

    def __init__(self):
        self.intent, self.steps = "CHANGE", [stage()]

    def __call__(self, call):
        given = call.input
        if "agent_message" in given:
            known = self.intent in ("SUBMIT", "PREVIEW_AGAIN", "CHANGE", "OTHER")
            return {"intent": self.intent, "certain": True} if known else self.intent
        if "steps" not in given:
            return suggestion(given)
        number = len(given["steps"]) + ("failed_attempt" in given)
        step = self.steps[min(number, len(self.steps) - 1)]
        return step(given) if callable(step) else step


class Desk:
    def __init__(self, user, team, model, work, **fields):
        self.client, self.model, self.work = api_client(user), model, work
        self.ticket = make_ticket(team, **fields)
        self.url = f"/api/v1/tickets/{self.ticket.pk}/assistant/"
        work()
        self.look()

    def look(self):
        """Load the ticket afresh, as its page does."""
        self.ticket.refresh_from_db()
        self.version, self.run_id = self.ticket.version, str(latest_run(self.ticket).pk)

    def post(self, text, **fields):
        body = {"text": text, "expected_version": self.version, "ai_run_id": self.run_id}
        return self.client.post(self.url, body | fields)

    def state(self):
        return self.client.get(self.url).json()

    def say(self, text, intent=None):
        """Say it, wait for the reply, and keep to the preview if one is shown."""
        self.model.intent = self.model.intent if intent is None else intent
        response = self.post(text)
        assert response.status_code == 202, response.json()
        self.work()
        turn = self.state()["turns"][-1]
        if turn["kind"] == "preview":
            self.run_id = turn["ai_run_id"]
        return turn

    def revise(self, *steps):
        self.model.steps = steps or [stage()]
        return self.say("Change it, that's all")

    def offer_refund(self):
        return self.revise(use("list_orders"), stage(**REFUND))

    def approved(self):
        return list(self.ticket.actions.exclude(status="CANCELLED").values_list("kind", "amount"))
