from typing import Any

from django.core.management.base import BaseCommand, CommandError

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
