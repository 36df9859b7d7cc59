"""Shopify's own schema, fetched once from the npm package in which Shopify publishes it."""

import gzip
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from graphql import build_client_schema
from platformdirs import user_cache_path

from delivery.connectors.shopify.client import API_VERSION

PACKAGE = "@shopify/dev-mcp@1.16.0"
FILE = f"admin_{API_VERSION}.json.gz"


@cache
def schema():
    kept = user_cache_path("signoff-tests", ensure_exists=True) / FILE
    with FileLock(f"{kept}.lock"):
        if not kept.exists():
            _fetch(kept)
    introspection = json.loads(gzip.decompress(kept.read_bytes()))
    return build_client_schema(introspection.get("data", introspection), assume_valid=True)


def _fetch(kept):
    if shutil.which("npm") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Shopify's schema needs npm on PATH")
    with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
        command = ["npm", "pack", "--ignore-scripts", "--loglevel=error", PACKAGE]
        subprocess.run(command, cwd=folder, check=True, timeout=300)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            fetched = Path(folder, FILE)
            fetched.write_bytes(package.extractfile(f"package/dist/data/{FILE}").read())
        fetched.replace(kept)
