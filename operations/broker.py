"""The default broker: queues in Signoff's own PostgreSQL."""

import warnings
from typing import Any

from django.conf import settings
from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg import Connection
from psycopg_pool import ConnectionPool

# Kombu hides this warning too, but in a way that fails when two threads connect at once.
warnings.filterwarnings("ignore", "list_queues")


class Transport(pgmq.Transport):
    """Connects with DATABASE_URL exactly as it is given.

    The stock transport rebuilds the address from five of its parts. That loses `sslmode`, breaks
    a password with a space in it, and falls back to localhost.
    """

    polling_interval = 0.25

    def drain_events(self, connection: Any, timeout: float | None = None, **options: Any) -> None:
        # Celery asks for two seconds, and notices a request to stop only between calls.
        super().drain_events(connection, timeout=self.polling_interval)

    def _create_pgmq_client(self) -> PGMQueue:
        self._pool = ConnectionPool(
            settings.DATABASE_URL,
            kwargs={"connect_timeout": 5, "autocommit": True},
            configure=_skip_waiting_for_disk,
            min_size=1,
            max_size=2,
            timeout=5,
            max_idle=30,
            reconnect_timeout=2,
            open=True,
        )
        return PGMQueue(pool=self._pool, conn_string=None, init_extension=False)

    def _get_notify_waiter(self) -> pgmq._NotifyWaiter:
        if self._notify_waiter is None:
            self._notify_waiter = pgmq._NotifyWaiter(settings.DATABASE_URL)
        return self._notify_waiter

    def verify_connection(self, connection: object) -> bool:
        """The pool replaces broken connections by itself."""
        return True

    def close_connection(self, connection: object) -> None:
        try:
            super().close_connection(connection)
        finally:
            if hasattr(self, "_pool"):
                self._pool.close()


def _skip_waiting_for_disk(connection: Connection) -> None:
    # A wake-up lost in a crash is found by a sweep, so it need not cost a disk flush.
    connection.execute("SET synchronous_commit = off")
