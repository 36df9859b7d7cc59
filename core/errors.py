"""Refusals: what a service raises when it will not do something. Each maps to one HTTP status."""

from typing import Any

from django.utils.translation import gettext as _


class Refusal(Exception):
    status = 400

    def __init__(self, code: str, detail: object = "", *, field: str = "", **extra: Any) -> None:
        self.code = code
        self.detail = detail if isinstance(detail, str) and detail else str(detail or code)
        self.field = field
        self.extra = extra
        super().__init__(self.detail)


class Invalid(Refusal):
    status = 400


class Forbidden(Refusal):
    status = 403

    def __init__(self, code: str = "FORBIDDEN", detail: object = "", **extra: Any) -> None:
        super().__init__(code, detail or _("Your role does not allow this."), **extra)


class NotFound(Refusal):
    """Takes no detail, so that a hidden object and a missing one look the same."""

    status = 404

    def __init__(self) -> None:
        super().__init__("NOT_FOUND", _("Nothing was found at this address or with this id."))


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Unavailable(Refusal):
    status = 503
