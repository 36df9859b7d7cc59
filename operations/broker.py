"""The default broker: queues in Signoff's own PostgreSQL."""

from functools import cached_property
from typing import Any

from django.conf import settings
from kombu.transport import pgmq, virtual
from pgmq import PGMQueue
from psycopg import Connection, sql
from psycopg_pool import ConnectionPool

# Celery notices a request to stop only between two waits.
MAX_WAIT_SECONDS = 0.25


class Channel(pgmq.Channel):
    @property
    def pgmq(self) -> PGMQueue:
        return self.connection.queues

    def basic_consume(self, queue: str, *args: Any, **options: Any) -> Any:
        # Only consumers listen: one that never reads would fill PostgreSQL's notification queue.
        name = self.canonical_queue_name(queue)
        self.pgmq.enable_notify(name, throttle_interval_ms=0)
        channel = sql.Identifier(f"pgmq.q_{name}.INSERT")
        self.connection.listener().execute(sql.SQL("LISTEN {}").format(channel))
        return super().basic_consume(queue, *args, **options)


class Transport(virtual.Transport):
    """Kombu's PGMQ channel, on connections that use DATABASE_URL exactly as it is given.

    The stock transport rebuilds the address from five of its parts. That loses `sslmode`, breaks
    a password with a space in it, and falls back to localhost.
    """

    Channel = Channel
    driver_type = driver_name = "pgmq"
    connection_errors: Any = pgmq.Transport.connection_errors
    _listener: Connection | None = None

    @cached_property
    def pool(self) -> ConnectionPool:
        return ConnectionPool(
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

    @cached_property
    def queues(self) -> PGMQueue:
        return PGMQueue(pool=self.pool, conn_string=None, init_extension=False)

    def listener(self) -> Connection:
        if self._listener is None:
            self._listener = Connection.connect(
                settings.DATABASE_URL, connect_timeout=5, autocommit=True
            )
        return self._listener

    def establish_connection(self) -> Any:
        # Fails while the database is down, so that Celery waits and tries again.
        with self.pool.connection() as connection:
            connection.execute("SELECT 1")
        return super().establish_connection()

    def drain_events(self, connection: Any, timeout: Any = None, **options: Any) -> None:
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            list(self.listener().notifies(timeout=MAX_WAIT_SECONDS, stop_after=1))
            raise

    def close_connection(self, connection: Any) -> None:
        try:
            super().close_connection(connection)
        finally:
            self.pool.close()
            if self._listener:
                self._listener.close()


def _skip_waiting_for_disk(connection: Connection) -> None:
    # A wake-up lost in a crash is found by a sweep, so it need not cost a disk flush.
    connection.execute("SET synchronous_commit = off")
