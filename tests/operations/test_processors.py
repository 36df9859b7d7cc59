"""Every native part runs without AVX-512, whatever processor runs the tests. Needs qemu-user."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from django.conf import settings

from core.encoders.model_cache import prepared_model
from operations.postgres import EmbeddedPostgres, packaged_programs

pytestmark = [
    pytest.mark.servers,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX-512 is x86's"),
]

# A laptop of 2013: AVX2, and nothing later.
PROCESSOR = "Haswell"
KINDS = {"vector": "<->", "halfvec": "<#>"}


@pytest.fixture(scope="module")
def emulator():
    found = shutil.which("qemu-x86_64")
    if not found and not os.environ.get("CI"):
        pytest.skip("qemu-user is not installed")
    return [found, "-cpu", PROCESSOR]


def test_postgresql_and_pgvector_run(emulator, tmp_path, monkeypatch):
    server = EmbeddedPostgres(tmp_path, throwaway=True)
    with server.in_use():
        pass  # Created at full speed. initdb runs the same server program.
    start = subprocess.Popen
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda command, **how: start(emulator + command, **how))
        server.start()

    with server.in_use():
        assert "qemu" in str(Path(f"/proc/{server.pid()}/exe").resolve())
        try:
            use_vectors(server.url())
        finally:
            assert server.new_faults() == []
        dump = [*emulator, packaged_programs() / "pg_dump", server.url()]
        assert b"USING hnsw" in subprocess.run(dump, capture_output=True, check=True).stdout


def use_vectors(url):
    with psycopg.connect(url, autocommit=True) as database:
        run = database.execute
        run("CREATE EXTENSION vector; SET enable_seqscan = off")
        for kind, nearest in KINDS.items():
            run(
                f"CREATE TABLE {kind}s AS SELECT n, l2_normalize(array_agg(sin(n * i))::{kind})"
                f"::{kind}(384) v FROM generate_series(1, 40) n, generate_series(1, 384) i "
                "GROUP BY n"
            )
            run(
                f"SELECT v <-> v, v <#> v, v <=> v, v <+> v, v + v, v - v, v * (v - v), v::text, "
                f"{kind}_send(v), v::vector::halfvec::vector, v::sparsevec, "
                f"binary_quantize(v) <~> binary_quantize(v) FROM {kind}s"
            )
            run(f"SELECT avg(v), sum(v) FROM {kind}s")
            operators = f"{kind}_{'l2' if nearest == '<->' else 'ip'}_ops"
            for method, options in [("ivfflat", "WITH (lists = 2)"), ("hnsw", "")]:
                run(f"CREATE INDEX ON {kind}s USING {method} (v {operators}) {options}")
                seventh = f"(SELECT v FROM {kind}s WHERE n = 7)"
                found = run(f"SELECT n FROM {kind}s ORDER BY v {nearest} {seventh} LIMIT 1")
                assert found.fetchone() == (7,)
        run("CREATE TABLE words AS SELECT to_tsvector('simple', repeat('refund ', 9999)) t")
        run("CREATE INDEX ON words USING gin (t); CHECKPOINT")


def test_the_compiled_python_packages_run(emulator):
    models = [prepared_model(name) for name in (settings.EMBEDDING_MODEL, settings.RERANKER_MODEL)]
    script = Path(__file__).with_name("native_parts.py")
    command = [*emulator, sys.executable, "-P", script, *models]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr[-2000:]
    assert {"granian._granian", "psycopg_binary.pq"} <= set(done.stdout.split())
