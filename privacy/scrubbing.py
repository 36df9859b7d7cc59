"""PostgreSQL keeps old row versions in its files. This makes the embedded server drop them."""

from django.db import connection

# Rewriting locks each table while it runs, so erasure does it unasked only on a small database.
QUICK_BYTES = 500 * 2**20
_TABLES = """
    SELECT oid::regclass::text, pg_total_relation_size(oid) FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
      AND relname !~ '^(audit_|knowledge_(?!gap))'
"""


def is_quick() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_TABLES)
        return bool(sum(size for _name, size in cursor.fetchall()) <= QUICK_BYTES)


def scrub_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute(_TABLES)
        for name, size in cursor.fetchall():
            # The planner's statistics hold sample values, also of a table that is now empty.
            cursor.execute("DELETE FROM pg_statistic WHERE starelid = %s::regclass", [name])
            if size:
                cursor.execute(f"VACUUM (FULL, ANALYZE) {name}")
        cursor.execute("VACUUM FULL pg_statistic")
        # The first checkpoint ends the need for the old log segments, and the second removes them.
        for _round in range(2):
            cursor.execute("SELECT pg_switch_wal()")
            cursor.execute("CHECKPOINT")
