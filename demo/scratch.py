"""The demo shop's policies in a database of their own, which lasts for one command."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils.translation import gettext as _

from core.errors import Unavailable
from demo.seeding import seed_knowledge


@contextmanager
def scratch_demo() -> Iterator[None]:
    """Beside the real database, which is left as it is."""
    real, name = connection.settings_dict["NAME"], f"signoff_evals_{secrets.token_hex(6)}"
    try:
        _execute(f"CREATE DATABASE {name}")
    except DatabaseError as error:
        detail = _("The demo cases need a temporary database (%s). Run them without DATABASE_URL.")
        raise Unavailable("NO_SCRATCH_DATABASE", detail % error) from None
    try:
        _switch_to(name)
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        seed_knowledge()
        yield
    finally:
        _switch_to(real)
        _execute(f"DROP DATABASE {name} WITH (FORCE)")


def _switch_to(name: str) -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
    # Every thread's connection reads this same dictionary.
    connection.settings_dict["NAME"] = name
    ContentType.objects.clear_cache()


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
