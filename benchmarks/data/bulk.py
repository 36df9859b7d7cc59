"""Filling tables quickly: on every core, with their indexes built afterwards."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psycopg
from tqdm import tqdm

BATCH = 1000
CORES = min(os.cpu_count() or 1, 8)


def connect(url: str) -> psycopg.Connection:
    """With foreign keys and triggers off, and no waiting for the disk."""
    options = "-c session_replication_role=replica -c synchronous_commit=off"
    return psycopg.connect(url, autocommit=True, options=options)


def fill(url: str, tables: Collection[str], tickets: int, copy: Callable[[range], None]) -> None:
    with connect(url) as database:
        indexes = database.execute(
            """SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
            WHERE indrelid = ANY(%s::regclass[])
            AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)""",
            [list(tables)],
        ).fetchall()
        for name, _definition in indexes:
            database.execute(f"DROP INDEX {name}")

    batches = [range(at, min(at + BATCH, tickets)) for at in range(0, tickets, BATCH)]
    quiet = not sys.stderr.isatty()
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("fork")) as processes:
        list(tqdm(processes.map(copy, batches), "Copying", len(batches), disable=quiet))

    def build(index: tuple[str, str]) -> None:
        with connect(url) as database:
            database.execute(index[1])

    with ThreadPoolExecutor(CORES) as threads:
        list(tqdm(threads.map(build, indexes), "Indexing", len(indexes), disable=quiet))
    with connect(url) as database:
        database.execute("VACUUM (FREEZE, ANALYZE)")
