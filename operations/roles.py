"""What the launcher runs in each child process: `python -m operations.roles ROLE HOST PORT`."""

import os
import signal
import sys
import threading
import time

from django.conf import settings


def serve_web(host: str, port: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    Granian(
        "config.asgi:application",
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        websockets=False,
        workers=settings.WEB_WORKERS,
        workers_kill_timeout=settings.SHUTDOWN_SECONDS,
        respawn_failed_workers=True,
        respawn_interval=0,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {"propagate": True}}},
    ).serve()


def stop_when_orphaned() -> None:
    """Standard input is a pipe from the launcher, and closes however the launcher ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(settings.SHUTDOWN_SECONDS)
    os.killpg(0, signal.SIGKILL)


def main(role: str, host: str, port: str) -> None:
    threading.Thread(target=stop_when_orphaned, daemon=True).start()
    if role == "web":
        serve_web(host, int(port))
    else:
        import django

        django.setup()
        from operations.worker import work

        work(role)


if __name__ == "__main__":
    main(*sys.argv[1:])
