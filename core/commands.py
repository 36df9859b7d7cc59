import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from core.context import working_for
from core.errors import Refusal
from core.ids import new_id


class ServiceCommand(BaseCommand):
    """A command that has a request id, and reports a refusal as one line and exit status 1."""

    # Django's checks import every page, which costs more than most commands do.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with working_for(new_id().hex):
                return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None


def json_lines(file: Path) -> Iterator[tuple[int, Any]]:
    """The number and value of each filled line of a file, or of standard input for "-"."""
    try:
        data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
    for number, line in enumerate(data.splitlines(), start=1):
        if line.strip():
            try:
                yield number, json.loads(line.decode("utf-8-sig"))
            except (ValueError, RecursionError) as error:
                raise CommandError(f"Line {number} is not JSON in UTF-8: {error}.") from None


def progress_bar(verbosity: int, unit: str, **options: Any) -> "tqdm[Any]":
    """Shown only on a terminal, so that it stays out of logs, and only once work takes a while."""
    return tqdm(unit=f" {unit}", disable=None if verbosity else True, delay=0.5, **options)
