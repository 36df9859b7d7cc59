"""Stand-ins, on loopback, for Stripe, an OAuth token endpoint and a company's own webhook.

Each has a list of `faults`, used up one for each request that would change something:
"hang" performs it and never answers, "drop" performs it and closes the connection, "lost" closes
the connection without performing it, and a number answers with that status instead.
"""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from standardwebhooks import Webhook, WebhookVerificationError

STRIPE_KEY = "rk_test_fake"
SIGNING_SECRET = "whsec_c2lnbmluZyBzZWNyZXQgZm9yIHRlc3RzIG9ubHkhISE="


class Service:
    def __init__(self):
        self.faults = []
        self.lock = threading.Lock()
        self.closed = threading.Event()

    def next_fault(self):
        return self.faults.pop(0) if self.faults else None

    def answer(self, method, path, headers, body):
        """Return the status, the JSON body, extra headers and the fault that applies."""
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        service = self.server.service
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return
        with service.lock:
            status, answer, headers, fault = service.answer(
                self.command, self.path, self.headers, body.decode()
            )
        if fault == "hang":
            service.closed.wait(30)
        if fault in ("hang", "drop", "lost"):
            return
        content = json.dumps(answer).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"content-length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = respond

    def log_message(self, *args):
        pass


@contextmanager
def serving(service):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.service = service
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield service
        finally:
            service.closed.set()
            server.shutdown()


def _error(status, kind="invalid_request_error", **more):
    return status, {"error": {"type": kind, "message": "No.", **more}}


class Stripe(Service):
    """Replays the first answer for an idempotency key, a 500 too; refuses changed parameters."""

    def __init__(self):
        super().__init__()
        self.payments = {}
        self.refunds = []
        self.events = []
        self.keys = {}
        self.next_status = "succeeded"

    def pay(self, reference, amount, currency="usd"):
        self.payments[reference] = {"id": reference, "amount": amount, "currency": currency}

    def refund_in_dashboard(self, payment, amount):
        return self._refund({"payment_intent": payment, "amount": amount})[1]

    def change(self, refund, status):
        refund["status"] = status
        if status == "failed":
            refund["failure_reason"] = "expired_or_canceled_card"
        event = {"id": f"evt_{len(self.events)}", "object": "event", "created": int(time.time())}
        kind = "refund.failed" if status == "failed" else "refund.updated"
        self.events.append({**event, "type": kind, "data": {"object": dict(refund)}})

    def answer(self, method, path, headers, body):
        if headers.get("authorization") != f"Bearer {STRIPE_KEY}":
            return *_error(401), {}, None
        if method == "GET":
            address = urlsplit(path)
            return *self._read(address.path, dict(parse_qsl(address.query))), {}, None
        fault, form, key = self.next_fault(), dict(parse_qsl(body)), headers["idempotency-key"]
        if fault in ("lost", 429):  # neither reaches the idempotency layer
            return *_error(429, code="rate_limit"), {}, fault
        if key in self.keys:
            first_form, first_answer = self.keys[key]
            if first_form != form:
                return *_error(400, "idempotency_error"), {}, None
            return *first_answer, {"Idempotent-Replayed": "true"}, fault
        answer = _error(fault, "api_error") if isinstance(fault, int) else self._refund(form)
        self.keys[key] = (form, answer)
        return *answer, {}, fault

    def _read(self, path, query):
        if query == {"limit": "1"}:
            rows = []
        elif path == "/v1/events":
            since = int(query["created[gte]"])
            rows = [event for event in self.events if event["created"] >= since]
        elif path == "/v1/refunds":
            payment = query.get("payment_intent") or query["charge"]
            if payment not in self.payments:
                return _error(400, code="resource_missing")
            rows = [refund for refund in self.refunds if refund["payment_intent"] == payment]
        elif payment := self.payments.get(path.rpartition("/")[2]):
            return 200, {"object": "payment_intent", **payment}
        else:
            return _error(404, code="resource_missing")
        return 200, {"object": "list", "url": path, "has_more": False, "data": rows[::-1]}

    def _refund(self, form):
        payment, amount = form.get("payment_intent") or form["charge"], int(form["amount"])
        refunded = sum(
            refund["amount"]
            for refund in self.refunds
            if refund["payment_intent"] == payment and refund["status"] != "failed"
        )
        if refunded + amount > self.payments[payment]["amount"]:
            return _error(400, code="amount_too_large")
        refund = {
            "id": f"re_{len(self.refunds) + 1}",
            "object": "refund",
            "amount": amount,
            "payment_intent": payment,
            "status": self.next_status,
            "created": time.time(),
            "metadata": {key[9:-1]: form[key] for key in form if key.startswith("metadata[")},
        }
        if self.next_status == "pending":
            refund["pending_reason"] = "insufficient_funds"
        self.refunds.append(refund)
        return 200, dict(refund)


class OwnSystem(Service):
    """Verifies signatures with the reference library and deduplicates on `webhook-id`."""

    def __init__(self):
        super().__init__()
        self.received = {}
        self.answers_lookups = True
        self.orders = []
        self.questions = []

    def answer(self, method, path, headers, body):
        try:
            message = Webhook(SIGNING_SECRET).verify(body, dict(headers))
        except WebhookVerificationError:
            return 401, {}, {}, None
        if message["type"] == "action.lookup":
            known = message["data"]["webhook_id"] in self.received
            state = (
                {"status": "succeeded", "reference": "RMA-1"} if known else {"status": "not_found"}
            )
            return 200, state if self.answers_lookups else {}, {}, None
        if message["type"].startswith("orders."):
            self.questions.append(message)
            return 200, self._orders(**message["data"]) if self.answers_lookups else {}, {}, None
        fault = self.next_fault()
        if isinstance(fault, int):
            return fault, {}, {"retry-after": "90"}, None
        if fault != "lost":
            self.received.setdefault(headers["webhook-id"], message)
        return 200, {"reference": "RMA-1"}, {}, fault

    def _orders(self, emails=(), numbers=(), since=None, cursor=None):
        if since:
            start = int(cursor or 0)
            more = start + 2 < len(self.orders)
            return {"orders": self.orders[start : start + 2], "cursor": more and str(start + 2)}
        asked = [o for o in self.orders if o["customer_email"] in emails or o["number"] in numbers]
        return {"orders": asked}


class TokenEndpoint(Service):
    """Rotates the refresh token on every use, as Microsoft may, and forgets the old one."""

    def __init__(self):
        super().__init__()
        self.refresh_token = "refresh-0"
        self.issued = []
        self.lifetime = 3600
        self.account = "support@shop.test"

    def answer(self, method, path, headers, body):
        form = dict(parse_qsl(body))
        if path == "/introspect":
            active = form.get("token") in self.issued[-1:]
            answer = {"active": active, "email": self.account}
            return 200, answer, {"content-type": "application/json"}, None
        if (form.get("client_id"), form.get("client_secret")) != ("desk", "client-secret"):
            return 401, {"error": "invalid_client"}, {}, None
        answer = {"token_type": "Bearer", "expires_in": self.lifetime}
        if form["grant_type"] == "refresh_token":
            if form["refresh_token"] != self.refresh_token:
                return 400, {"error": "invalid_grant"}, {}, None
            self.refresh_token = answer["refresh_token"] = f"refresh-{len(self.issued) + 1}"
        self.issued.append(f"access-{len(self.issued)}")
        return 200, {**answer, "access_token": self.issued[-1]}, {}, None
