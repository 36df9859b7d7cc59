"""Django's PostgreSQL backend, with prepared statements and a pool that survives a restart."""

import select
from typing import Any

from django.db.backends.postgresql import base
from psycopg import RawCursor


class DatabaseWrapper(base.DatabaseWrapper):
    def prepared_cursor(self) -> Any:
        """A cursor that takes $1, $2 and so on, and has PostgreSQL keep each statement's plan."""
        self.ensure_connection()
        wrap = self.make_debug_cursor if self.queries_logged else self.make_cursor
        with self.wrap_database_errors:
            return wrap(RawCursor(self.connection))  # type: ignore[arg-type]

    def get_new_connection(self, conn_params: Any) -> Any:
        # The pool's own health check costs every request a round trip, and sleeps longer for
        # each dead connection it meets, so a full pool of them fails requests for a minute.
        while True:
            connection = super().get_new_connection(conn_params)
            if not (self.pool and _was_hung_up(connection)):
                return connection
            connection.close()
            self.pool.putconn(connection)


def _was_hung_up(connection: Any) -> bool:
    """An idle connection has something to read only if the server has said goodbye."""
    waiting = select.poll()
    waiting.register(connection.fileno(), select.POLLIN)
    return bool(waiting.poll(0))
