"""Upgrades SIGNOFF_HOME, or restores a backup into it, and writes down what today's code shows.

`python -m tests.release.reading RELEASE OUTPUT [BACKUP]`. One process does it all, since starting
takes longer than the work.
"""

import json
import sys
from io import StringIO
from pathlib import Path

from django.apps import apps
from django.core.management import call_command

from config.cli import configure, database_for

QUESTIONS = {"returns": "How long do I have to send something back?", "warranty": "耳机保修多久？"}


def printed(*command):
    output = StringIO()
    call_command(*command, stdout=output)
    return output.getvalue()


def read(release):
    from rest_framework.test import APIClient

    from evals.baseline import current_baseline

    shown = json.loads((release / "shown.json").read_text())
    client = APIClient(HTTP_HOST="127.0.0.1", HTTP_AUTHORIZATION=f"Bearer {shown['token']}")

    def download(path):
        return client.get(f"/api/v1/{path}").getvalue().hex()

    def search(question):
        return client.post(
            "/api/v1/knowledge/search/", {"question": question}, format="json"
        ).json()

    def reveal(model, secret):
        return apps.get_model("integrations", model).objects.get().reveal(secret)

    return {
        "audit": printed("verify_audit"),
        "answers": {path: client.get(f"/api/v1/{path}").json() for path in shown["answers"]},
        "files": {path: download(path) for path in shown["files"]},
        "secrets": {
            "mailbox": reveal("Mailbox", "password"),
            "connector": reveal("Connector", "secret"),
        },
        "found": {slug: search(question) for slug, question in QUESTIONS.items()},
        "baselines": [current_baseline(suite).cases for suite in (None, release / "suite")],
        "backup": printed("backup", Path(sys.argv[2]).with_suffix(".zip"), "--with-keys"),
    }


def main(release, output, backup=None):
    command = ["restore", backup] if backup else ["migrate"]
    configure(command[0])
    from core.tasks import without_waking

    with database_for(command[0]), without_waking():
        printed(*command)
        Path(output).write_text(json.dumps(read(Path(release))))


if __name__ == "__main__":
    main(*sys.argv[1:])
