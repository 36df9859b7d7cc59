"""Which data folder a command works on."""

import os
from pathlib import Path

from platformdirs import user_data_path

from operations.postgres import EmbeddedPostgres


def data_folder(command: str = "") -> Path:
    """Return SIGNOFF_HOME, or one of two default folders that keep the demo apart from real data.

    Other commands fall back on the demo only where it is all there is, so that trying it never
    redirects a nightly backup.
    """
    if chosen := os.environ.get("SIGNOFF_HOME"):
        return Path(chosen).expanduser().resolve()
    main, demo = _default_folders()
    if os.environ.get("DATABASE_URL") or command in ("serve", "restore"):
        return main
    if command in ("demo", "seed_demo") or (_has_database(demo) and not _has_database(main)):
        return demo
    return main


def folder_notice(command: str) -> str:
    """What to tell somebody who named no folder, and may have meant the other one."""
    if os.environ.get("SIGNOFF_HOME") or os.environ.get("DATABASE_URL"):
        return ""
    if command in ("demo", "seed_demo", "serve", "restore"):
        return ""
    main, demo = _default_folders()
    if data_folder(command) == demo:
        return f"This acts on the demo shop. For your own data, set SIGNOFF_HOME={main}"
    if _has_database(demo) and EmbeddedPostgres(demo).is_alive():
        return f"This acts on your own data. For the running demo, set SIGNOFF_HOME={demo}"
    return ""


def _default_folders() -> tuple[Path, Path]:
    root = user_data_path("signoff").resolve()
    return root / "main", root / "demo"


def _has_database(home: Path) -> bool:
    return EmbeddedPostgres(home).data.exists()
