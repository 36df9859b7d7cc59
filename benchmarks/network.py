"""A slow network on loopback. Chromium's own emulation hides the server's time inside its delay."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from benchmarks.servers import free_port


@contextmanager
def delayed(port: int, round_trip_ms: int) -> Iterator[int]:
    """A port that passes all bytes to and from the given one, each way half a round trip late."""
    loop, delay = asyncio.new_event_loop(), round_trip_ms / 2000

    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                loop.call_later(delay, writer.write, data)
        loop.call_later(delay, writer.close)

    async def connect(asked: asyncio.StreamReader, answer: asyncio.StreamWriter) -> None:
        answered, ask = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(asked, ask), carry(answered, answer))

    own_port = free_port()
    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", own_port))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield own_port
    finally:
        loop.call_soon_threadsafe(server.close)
