"""Slow and large requests, at the door of the web role."""

import asyncio
import json
import threading
import time

import pytest
from django.core.handlers.wsgi import WSGIHandler

from operations import gateway
from operations.gateway import Gateway, wsgi_environ

DISCONNECT = object()


def scope_of(method="POST", path="/", headers=()):
    return {
        **{"method": method, "path": path, "query_string": b"", "http_version": "1.1"},
        **{"scheme": "http", "server": ("127.0.0.1", 80), "client": ("127.0.0.1", 1)},
        "headers": [(name.encode(), str(value).encode()) for name, value in headers],
    }


async def call(door, *parts, length=None, path="/"):
    """Send bytes, pausing for each number of seconds. Returns the status and the body."""
    waiting, sent = list(parts), []

    async def receive():
        while isinstance(waiting[0], int | float):
            await asyncio.sleep(waiting.pop(0))
        if (part := waiting.pop(0)) is DISCONNECT:
            return {"type": "http.disconnect"}
        return {"type": "http.request", "body": part, "more_body": bool(waiting)}

    async def send(message):
        sent.append(message)

    framing = ("content-length", length) if length else ("transfer-encoding", "chunked")
    await door(scope_of(path=path, headers=[framing]), receive, send)
    return sent and (sent[0]["status"], b"".join(each["body"] for each in sent[1:]))


def echo(environ, start_response):
    start_response("200 OK", [])
    yield environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))


def refusal(*parts, **options):
    door = Gateway(WSGIHandler(), threads=1)
    status, body = asyncio.run(call(door, *parts, path="/api/v1/tickets/", **options))
    assert door.waiting_bytes == 0
    return status, json.loads(body)["code"]


def test_unfinished_bodies_hold_no_thread():
    async def scene():
        door = Gateway(echo, threads=1)
        stalled = [asyncio.create_task(call(door, b"login=", 60, b"x")) for _ in range(16)]
        await asyncio.sleep(0)
        assert await asyncio.wait_for(call(door, b"a", b"b"), 10) == (200, b"ab")
        assert not any(each.done() for each in stalled)

    asyncio.run(scene())


def test_a_body_and_an_answer_too_large_for_memory_pass_whole():
    parts = [bytes([n]) * 100_000 for n in range(9)]
    assert asyncio.run(call(Gateway(echo, threads=1), *parts)) == (200, b"".join(parts))


def test_half_a_body_never_reaches_django():
    door = Gateway(lambda *request: pytest.fail("It was passed on."), threads=1)
    assert not asyncio.run(call(door, b"half", DISCONNECT, length=8))
    assert door.waiting_bytes == 0


@pytest.mark.django_db(transaction=True)
def test_a_body_that_stalls_trickles_or_finds_no_room_is_refused(monkeypatch):
    monkeypatch.setattr(gateway, "MAX_SILENCE_SECONDS", 0.1)
    assert refusal(b"x" * 200_000, 5, b"x") == (408, "TOO_SLOW")
    assert refusal(*[0.02, b"x"] * 250) == (408, "TOO_SLOW")
    assert refusal(5, b"unread", length=101 * 2**20) == (413, "TOO_LARGE")
    monkeypatch.setattr(gateway, "MAX_WAITING_BYTES", 0)
    assert refusal(b"x" * 300_000) == (503, "BUSY")
    assert refusal(b"{}")[0] == 401


def test_large_bodies_go_one_at_a_time_and_delay_no_small_one(monkeypatch):
    monkeypatch.setattr(gateway, "MAX_SMALL_BYTES", 3)
    small_done, inside, most = threading.Event(), [], []

    def application(environ, start_response):
        if environ["CONTENT_LENGTH"] == "1":
            small_done.set()
        else:
            inside.append(1)
            assert small_done.wait(10)
            time.sleep(0.01)
            most.append(len(inside))
            inside.pop()
        return echo(environ, start_response)

    async def scene():
        door = Gateway(application, threads=4)
        await asyncio.gather(*(call(door, b"large") for _ in range(8)), call(door, b"s"))

    asyncio.run(scene())
    assert most == [1] * 8


def test_headers_and_paths_are_read_as_a_wsgi_server_would():
    headers = [("cookie", "a=1"), ("cookie", "b=2"), ("content-type", "text/plain")]
    headers += [("x-forwarded-for", "proxy"), ("x_forwarded_for", "client")]
    environ = wsgi_environ(scope_of(path="/退款/", headers=headers))
    assert (environ["HTTP_COOKIE"], environ["CONTENT_TYPE"]) == ("a=1; b=2", "text/plain")
    assert environ["HTTP_X_FORWARDED_FOR"] == "proxy"
    assert environ["PATH_INFO"].encode("latin-1").decode() == "/退款/"
