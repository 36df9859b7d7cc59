"""The data folder: where it is, and the secret key that is generated in it."""

import os
import secrets
import tempfile
from pathlib import Path

from platformdirs import user_data_path


def data_folder(command: str = "") -> Path:
    """Return SIGNOFF_HOME, or one of two default folders that keep the demo apart from real data.

    Commands other than `demo` and `serve` use the folder of whichever was started last.
    """
    if chosen := os.environ.get("SIGNOFF_HOME"):
        return Path(chosen).expanduser().resolve()
    root = user_data_path("signoff")
    demo_was_last = root / "use-demo"
    if command in ("demo", "seed_demo"):
        root.mkdir(parents=True, exist_ok=True)
        demo_was_last.touch()
    elif command == "serve":
        demo_was_last.unlink(missing_ok=True)
    return root / ("demo" if demo_was_last.exists() else "main")


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file means that two first starts agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return path.read_text().strip()
    return path.read_text().strip()
