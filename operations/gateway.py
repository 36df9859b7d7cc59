"""Stands between the web server and Django, so that no client can hold one of Django's threads.

A request gets a thread only once its body has arrived, and gives it back before its answer has
left. Waiting happens on the event loop, where it costs a socket, and large bodies wait on disk.
Django's own ASGI handler would start a thread for each request, with no bound and no deadline.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from core.files.reading import MAX_UPLOAD_BYTES, MEGABYTE
from core.middleware import BODY_PROBLEM, BodyProblem

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

MAX_SILENCE_SECONDS = 30
MIN_BYTES_A_SECOND = 2000
MAX_IN_MEMORY_BYTES = MEGABYTE // 4
# Reading a mail takes about ten times its size in memory, so large bodies go one at a time.
MAX_SMALL_BYTES = 5 * MEGABYTE
MAX_WAITING_BYTES = 1024 * MEGABYTE


class ClientLeft(Exception):
    pass


@dataclass
class Body:
    file: IO[bytes]
    size: int = 0


class Gateway:
    """An ASGI application that runs a WSGI one."""

    def __init__(self, application: Callable[..., Any], *, threads: int) -> None:
        self.application = application
        self.threads = ThreadPoolExecutor(threads, "web")
        self.thread_for_large = ThreadPoolExecutor(1, "web-large")
        self.waiting_bytes = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = wsgi_environ(scope)
        with _spool() as received, _spool() as answer:
            body = Body(received)
            try:
                await self._receive(environ, body, receive)
                threads = self.thread_for_large if body.size > MAX_SMALL_BYTES else self.threads
                loop = asyncio.get_running_loop()
                start = await loop.run_in_executor(threads, self._answer, environ, answer)
            except ClientLeft:
                return
            finally:
                self.waiting_bytes -= body.size
            await send(start)
            await _send_body(answer, send)

    async def _receive(self, environ: dict[str, Any], body: Body, receive: Receive) -> None:
        """Django makes each refusal, so that it looks like any other and is logged."""
        environ["wsgi.input"] = body.file
        declared = int(environ.get("CONTENT_LENGTH", 0))
        is_chunked = environ.pop("HTTP_TRANSFER_ENCODING", "")
        has_body = declared or is_chunked or environ["REQUEST_METHOD"] not in ("GET", "HEAD")
        if not has_body or declared > MAX_UPLOAD_BYTES:
            return
        if problem := await self._read(body, receive):
            environ[BODY_PROBLEM] = problem
        environ["CONTENT_LENGTH"] = str(body.size)

    async def _read(self, body: Body, receive: Receive) -> BodyProblem | None:
        now = asyncio.get_running_loop().time
        started, more = now(), True
        while more and body.size <= MAX_UPLOAD_BYTES:
            earned_until = min(now(), started + body.size / MIN_BYTES_A_SECOND)
            try:
                async with asyncio.timeout_at(earned_until + MAX_SILENCE_SECONDS):
                    message = await receive()
            except TimeoutError:
                return BodyProblem.TOO_SLOW
            if message["type"] == "http.disconnect":
                raise ClientLeft
            chunk, more = message.get("body", b""), message.get("more_body", False)
            body.size += len(chunk)
            self.waiting_bytes += len(chunk)
            if body.size > MAX_IN_MEMORY_BYTES and self.waiting_bytes > MAX_WAITING_BYTES:
                return BodyProblem.NO_ROOM
            try:
                body.file.write(chunk)
            except OSError:
                return BodyProblem.NO_ROOM
        body.file.seek(0)
        return None

    def _answer(self, environ: dict[str, Any], answer: IO[bytes]) -> Message:
        """All in one thread, since closing a response gives back that thread's connection."""
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [(name.encode(), value.encode("latin-1")) for name, value in headers]

        with closing(self.application(environ, start_response)) as response:
            for chunk in response:
                answer.write(chunk)
        return start


def wsgi_environ(scope: Message) -> dict[str, Any]:
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        # X_Forwarded_For would pass the proxy untouched, and be read as X-Forwarded-For.
        if b"_" in raw_name:
            continue
        name, value = raw_name.decode().upper().replace("-", "_"), raw_value.decode("latin-1")
        if name in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            environ[name] = value
        elif (name := f"HTTP_{name}") in environ:
            environ[name] += ("; " if name == "HTTP_COOKIE" else ",") + value
        else:
            environ[name] = value
    return environ


async def _send_body(answer: IO[bytes], send: Send) -> None:
    size, more = answer.tell(), True
    answer.seek(0)
    while more:
        chunk = answer.read(MAX_IN_MEMORY_BYTES)
        more = answer.tell() < size
        await send({"type": "http.response.body", "body": chunk, "more_body": more})


def _spool() -> IO[bytes]:
    return SpooledTemporaryFile(MAX_IN_MEMORY_BYTES)
