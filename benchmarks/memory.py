"""How much memory the whole demo holds once it has nothing left to do."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg

from benchmarks.servers import free_port, serving, wait_until
from benchmarks.stage import plain_environment
from operations.postgres import EmbeddedPostgres

REST_SECONDS = 20


def idle_demo() -> dict[str, float]:
    with TemporaryDirectory() as home:
        port = free_port()
        command = [sys.executable, "-m", "config", "demo", "--port", port]
        with serving(
            command, plain_environment() | {"SIGNOFF_HOME": home}, port, "/healthz"
        ) as pid:
            with psycopg.connect(EmbeddedPostgres(Path(home).resolve()).url()) as database:
                busy = "SELECT 1 FROM ai_runs_airun WHERE status IN ('QUEUED', 'RUNNING')"
                wait_until(lambda: not database.execute(busy).rowcount, "the demo's drafts")
            time.sleep(REST_SECONDS)
            launcher, total = psutil.Process(pid), 0
            for process in [launcher, *launcher.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    # Linux divides shared pages among their users. Elsewhere each counts them all.
                    memory = process.memory_full_info()
                    total += getattr(memory, "pss", memory.rss)
    return {"megabytes": total / 10**6}
