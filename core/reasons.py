"""Explanations that are stored, and read later by somebody who may speak another language.

A worker has no reader, so it stores a code and its values. Rewording or translating the message
then changes what old rows show too.
"""

import json
from collections.abc import Mapping
from typing import Any

from django.db import models
from django.utils.translation import gettext

_MESSAGES: dict[str, str] = {}
_STORED = '{"code": '


class Reason(str):
    """The message in the current language, which remembers what it was made from."""

    code: str
    values: Any

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "values": self.values, "text": str(self)}


class Wording:
    """A message, marked with `gettext_noop`, under a code that never changes."""

    def __init__(self, code: str, message: str) -> None:
        if _MESSAGES.setdefault(code, message) != message:
            raise ValueError(f"Two messages have the code {code}.")
        self.code = code

    def __call__(self, *value: object, **values: object) -> Reason:
        return read_reason({"code": self.code, "values": values or list(value), "text": ""})

    def __mod__(self, values: object) -> Reason:
        """As for a translated string, for a message that is chosen before its values are known."""
        return self(**values) if isinstance(values, dict) else self(values)


def read_reason(stored: Mapping[str, Any]) -> Reason:
    """If the code or its placeholders have gone since, the text that was stored with it."""
    values = stored["values"]
    try:
        text = gettext(_MESSAGES[stored["code"]]) % (
            tuple(values) if isinstance(values, list) else values
        )
    except (KeyError, TypeError):
        text = stored["text"] or stored["code"]
    reason = Reason(text)
    reason.code, reason.values = stored["code"], values
    return reason


class ReasonField(models.TextField):
    """Holds a Reason, or a plain text such as the first release stored."""

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, Reason):
            return json.dumps(value.to_json(), default=str)
        return super().get_prep_value(value)

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> str | None:
        return read_reason(json.loads(value)) if value and value.startswith(_STORED) else value
