"""A mail server and a shop that do whatever they are asked, as often as they are asked."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.processes import free_port

SIGNING_SECRET = "c2lnbmluZy1zZWNyZXQtZm9yLXRoZS1mYXVsdC10ZXN0cw=="


class Outside:
    def __init__(self):
        self.mails = []
        self.refunds = []
        self.keys = set()

    async def handle_DATA(self, server, session, envelope):
        # Customers only: staff rightly get an alert for each ticket that is escalated.
        self.mails += [to for to in envelope.rcpt_tos if to.endswith("@example.com")]
        return "250 OK"

    def answer(self, key, call):
        if call["type"] == "action.lookup":
            done = call["data"]["webhook_id"] in self.keys
            return {"status": "succeeded" if done else "not_found", "reference": "R"}
        self.keys.add(key)
        self.refunds.append(call["data"]["order"])
        time.sleep(0.2)  # Time to be killed in, with the money gone and no receipt.
        return {"status": "succeeded", "reference": "R"}

    def repeats(self):
        return [what for what, times in Counter(self.mails + self.refunds).items() if times > 1]


@contextmanager
def connected_outside(admin):
    outside = Outside()

    class Shop(BaseHTTPRequestHandler):
        def do_POST(self):
            call = json.loads(self.rfile.read(int(self.headers["content-length"])))
            answer = outside.answer(self.headers["webhook-id"], call)
            with suppress(OSError):
                self.send_response_only(200)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

    mail = Controller(outside, hostname="127.0.0.1", port=free_port())
    mail.start()
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        try:
            smtp = {"smtp_host": "127.0.0.1", "smtp_port": mail.port, "smtp_security": "none"}
            admin.post("mailboxes/", team="support", address="help@shop.test", **smtp)
            hook = {"url": f"http://127.0.0.1:{shop.server_port}/", "secret": SIGNING_SECRET}
            admin.post("connectors/", kind="webhook", actions=["refund"], **hook)
            yield outside
        finally:
            shop.shutdown()
            mail.stop()
