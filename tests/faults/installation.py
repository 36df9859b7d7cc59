"""A whole installation in a folder of its own, set up and driven from outside."""

import json
import subprocess
from contextlib import ExitStack

import psycopg
import requests

from operations.postgres import EmbeddedPostgres
from tests.support.processes import free_port, running, signoff, wait_until

QUESTION = "How many days do I have to return an item?"
POLICY = "You can return an item within 30 days of delivery, in its original packaging."
SET_UP = """
from accounts.tokens import create_token
from tests.conftest import make_team, make_user
team = make_team("support")
users = [make_user("admin"), make_user("agent", team), make_user("supervisor", team)]
print(*(create_token(actor=user, user=user) for user in users))
"""


class Client:
    def __init__(self, url, token):
        self.url, self.headers = f"{url}/api/v1/", {"Authorization": f"Bearer {token}"}

    def request(self, method, path, **options):
        headers = self.headers | options.pop("headers", {})
        return requests.request(method, self.url + path, headers=headers, timeout=60, **options)

    def get(self, path):
        return self._accepted(self.request("GET", path))

    def post(self, path, **body):
        return self._accepted(self.request("POST", path, json=body))

    def open_ticket(self, **fields):
        ticket = {"subject": "Returns", "body": QUESTION, "customer_email": "ann@example.com"}
        return self.post("tickets/", **ticket | fields)

    def drafted(self, ticket, seconds=60):
        def finished():
            found = self.get(f"tickets/{ticket['id']}/")
            return found if found["run"]["status"] not in ("QUEUED", "RUNNING") else None

        return wait_until(finished, seconds)

    def _accepted(self, response):
        assert response.ok, (response.status_code, response.text)
        return response.json()


class Installation(ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home = home
        self.database = EmbeddedPostgres(home)
        self.settings = {"SIGNOFF_HOME": home, "SIGNOFF_UNDO_SECONDS": 0}
        self.tokens = {}

    def run(self, *arguments, **options):
        return signoff(*arguments, **self.settings | options)

    def serve(self, *roles, **options):
        return self.enter_context(running("serve", *roles, **self.settings | options))

    def set_up(self):
        """A team, three accounts and one policy."""
        policy = self.home.parent / "policy.jsonl"
        policy.write_text(json.dumps({"id": "returns", "title": "Returns", "text": POLICY}))
        tokens = self.run("shell", "--no-imports", "-c", SET_UP).stdout.split()
        self.tokens = dict(zip(["admin", "agent", "supervisor"], tokens, strict=True))
        self.run("import_knowledge", policy)

    def client(self, service, role="supervisor"):
        return Client(service.url, self.tokens[role])

    def sql(self, query, *parameters):
        with psycopg.connect(self.database.url(), autocommit=True) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else None


class Redis:
    """A real server that keeps nothing, so killing it loses every queued message."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

    def kill(self):
        self.process.kill()
        self.process.wait()
