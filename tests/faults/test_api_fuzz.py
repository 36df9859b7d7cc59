"""Schemathesis calls every endpoint of a real server with generated input, valid and not."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.installation import Client
from tests.support.processes import running

pytestmark = pytest.mark.chaos

CONFIG = """
[parameters]
"path.ticket_id" = "{ticket}"
"path.slug" = "returns"
"path.team" = "{team}"
"body.customer_email" = "ann@example.com"
"body.team" = "{team}"
"""


@pytest.mark.parametrize("ids", ["real", "generated"])
def test_no_input_gives_a_server_error_or_a_hang(installation, tmp_path, short, ids):
    if short and ids == "generated":
        pytest.skip("only in the long form")
    installation.run("seed_demo", "--no-history")
    token = installation.run("create_token", "admin@demo.test").stdout.strip()
    settings = installation.settings | {"SIGNOFF_LOG_LEVEL": "WARNING"}
    # Web alone: with no delivery worker, a generated mail host or URL is never contacted.
    with running("serve", "web", **settings) as web:
        client = Client(web.url, token)
        ticket = client.open_ticket()
        config = tmp_path / "schemathesis.toml"
        config.write_text(CONFIG.format(ticket=ticket["id"], team=ticket["team"]) * (ids == "real"))
        result = subprocess.run(
            [
                *(Path(sys.executable).with_name("schemathesis"), "--config-file", config, "run"),
                *(f"{web.url}/api/v1/schema/", "--header", f"Authorization: Bearer {token}"),
                *("--checks", "not_a_server_error", "--request-timeout", "30", "--seed", "7"),
                *("--phases", "fuzzing" if short else "coverage,fuzzing"),
                *("--max-examples", "10" if short else "100", "--no-color"),
                # Schemathesis cannot write a mail. test_limits.py sends damaged ones.
                *("--exclude-path-regex", "/inbound-mail/", "--warnings", "off"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        print(result.stdout[-12_000:], result.stderr[-2000:])
        assert result.returncode == 0
        assert client.get(f"tickets/{ticket['id']}/")
        assert '"level": "ERROR"' not in web.output()
