"""Reads from the embedded server's log why it died. Its clients only hear that it is gone."""

import re
import signal
from pathlib import Path

_KILLED = re.compile(r"terminated by signal (\d+)")
_FATAL = re.compile(r"PANIC: +(.+)|FATAL: +(.*(?:No space left on device|out of memory).*)")
_CAUSES = {
    signal.SIGILL: "This processor lacks an instruction that the packaged server needs. "
    "Set DATABASE_URL to a PostgreSQL of your own.",
    signal.SIGKILL: "Unless somebody killed it, the machine ran out of memory.",
}


def explain_signal(number: int) -> str:
    name, cause = signal.strsignal(number), _CAUSES.get(number, "")  # type: ignore[call-overload]
    return f"PostgreSQL was ended by signal {number} ({name}). {cause}".strip()


class ServerLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._read_bytes = self._size()

    def tail(self) -> str:
        return "\n".join(self._text_from(max(self._size() - 4000, 0)).splitlines()[-10:])

    def new_faults(self) -> list[str]:
        start, self._read_bytes = self._read_bytes, self._size()
        text = self._text_from(start) if self._read_bytes > start else ""
        faults = [f"PostgreSQL failed: {''.join(found)}" for found in _FATAL.findall(text)]
        faults += [explain_signal(int(number)) for number in _KILLED.findall(text)]
        return list(dict.fromkeys(faults))

    def _size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def _text_from(self, start: int) -> str:
        with self.path.open("rb") as log:
            log.seek(start)
            return log.read().decode(errors="replace")
