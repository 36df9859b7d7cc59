"""COPY, for loads of many thousand rows, where `bulk_create` spends most of the time."""

from collections.abc import Sequence
from operator import attrgetter

from django.db import connection
from django.db.models import JSONField, Model
from psycopg.types.json import Jsonb

from core.database import execute


def copy_in(rows: Sequence[Model]) -> None:
    """Store new rows of one model, whose values are plain, and give them their ids."""
    if not rows:
        return
    table, fields = rows[0]._meta.db_table, rows[0]._meta.concrete_fields
    if rows[0].pk is None:
        next_ids = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
        for row, (pk,) in zip(rows, execute(next_ids, [table, len(rows)]), strict=True):
            row.pk = pk
    values_of = attrgetter(*(field.attname for field in fields))
    as_json = [at for at, field in enumerate(fields) if isinstance(field, JSONField)]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy,
    ):
        for row in rows:
            values = list(values_of(row))
            for at in as_json:
                values[at] = Jsonb(values[at])
            copy.write_row(values)
            row._state.adding, row._state.db = False, connection.alias
