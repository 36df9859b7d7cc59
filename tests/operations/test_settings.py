"""What the environment's variables become, and the bounds on what is installed."""

import runpy
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.files.base import ContentFile
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from storages.backends.s3 import S3Storage

from tests.support.processes import ROOT


@pytest.fixture
def read_settings(monkeypatch):
    def read(module, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"SIGNOFF_{name}", value)
        return runpy.run_path(ROOT / f"config/settings/{module}.py")

    return read


@pytest.fixture
def bucket_at(read_settings):
    def storage(endpoint, **more):
        keys = {"S3_ACCESS_KEY_ID": "id", "S3_SECRET_ACCESS_KEY": "secret", "S3_REGION": "north"}
        read = read_settings("services", S3_BUCKET="shop", S3_ENDPOINT_URL=endpoint, **keys, **more)
        return S3Storage(**read["STORAGES"]["default"]["OPTIONS"])

    return storage


def test_the_bucket_is_named_where_its_service_wants_it(bucket_at):
    """An address is only worked out here, and never called."""
    aliyun = bucket_at("https://oss-cn-hangzhou.aliyuncs.com")
    assert aliyun.url("a").startswith("https://shop.oss-cn-hangzhou.aliyuncs.com/a?")
    assert bucket_at("https://files.test").url("a").startswith("https://files.test/shop/a?")
    chosen = bucket_at("https://files.test", S3_ADDRESSING_STYLE="virtual")
    assert chosen.url("a").startswith("https://shop.files.test/a?")


def test_another_service_than_amazons_gets_no_checksum_it_would_refuse(bucket_at):
    uploads = []

    class Bucket(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def answer(self, status):
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.send_header("Connection", "close")
            self.end_headers()

        def do_HEAD(self):
            self.answer(404)

        def do_PUT(self):
            uploads.append((str(self.headers), self.rfile.read(5)))
            self.answer(200)

    with HTTPServer(("127.0.0.1", 0), Bucket) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        bucket_at(f"http://127.0.0.1:{server.server_port}").save("a", ContentFile(b"hello"))
        server.shutdown()
    [(headers, body)] = uploads
    assert body == b"hello" and "checksum" not in headers.lower()


@pytest.mark.parametrize("issuer", ["https://id.shop.test/o/app", "https://id.shop.test/o/app/"])
def test_an_issuer_may_end_in_a_slash(read_settings, settings, db, rf, issuer):
    from allauth.socialaccount.adapter import get_adapter

    read = read_settings("identity", OIDC_ISSUER=issuer, OIDC_CLIENT_ID="a", OIDC_CLIENT_SECRET="b")
    settings.SOCIALACCOUNT_PROVIDERS = read["SOCIALACCOUNT_PROVIDERS"]
    provider = get_adapter().get_provider(rf.get("/"), "sso")
    assert provider.server_url == "https://id.shop.test/o/app/.well-known/openid-configuration"


def test_pip_is_held_to_the_versions_that_are_locked():
    locked = {}
    for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"]:
        locked.setdefault(package["name"], []).append(Version(package["version"]))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        versions = locked[canonicalize_name(needed.name)]
        newest = max(versions)
        assert all(version in needed.specifier for version in versions), needed
        assert f"{newest.major}.{newest.minor + 1}" not in needed.specifier, needed
        assert "0.0.0" not in needed.specifier, needed
