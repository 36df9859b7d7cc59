import os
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
