"""Logs as JSON lines, carrying the request and run, and no customer text."""

import json
import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest

from core.context import origin

# Other exceptions quote their input: a duplicate key, an invalid value, a server's reply.
QUOTE_NOTHING = (OperationalError, InterfaceError, ImportError, NameError, AttributeError)


class JsonFormatter(logging.Formatter):
    def __init__(self, *, verbose: bool = False) -> None:
        super().__init__()
        self.verbose = verbose

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "role": os.environ.get("SIGNOFF_ROLE"),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": origin().request_id,
            "run_id": origin().run_id,
            **getattr(record, "fields", {}),
        }
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            # Django's own message quotes the path, which may hold an address or a token.
            line["message"] = record.getMessage().replace(request.path, route_of(request))
        if record.exc_info and record.exc_info[1]:
            line |= self._describe(record.exc_info[1])
        known = {name: value for name, value in line.items() if value not in (None, "")}
        return json.dumps(known, default=str, ensure_ascii=False)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        frames = traceback.extract_tb(error.__traceback__)
        return {
            "error": type(error).__name__,
            "detail": str(error) if self.verbose or isinstance(error, QUOTE_NOTHING) else None,
            "stack": [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames],
        }


def route_of(request: HttpRequest) -> str:
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
