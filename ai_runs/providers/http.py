"""What the hosted providers share: the deadline, and what each failure means."""

import re
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import httpx2
from django.utils.http import parse_http_date_safe

from ai_runs import reasons
from ai_runs.providers.base import Answer, PromptTooLong, ProviderError

CONNECT_SECONDS = 10
MAX_RETRY_AFTER_SECONDS = 3600
MAX_COMPLAINT_CHARS = 4096

# Several causes share one status, and only the provider's own words tell them apart.
NO_CREDIT = re.compile(
    r"credit balance|usage limit|spend(?:ing)? limit|insufficient[_ ](?:quota|balance)|billing",
    re.I,
)
TOO_LONG = re.compile(
    r"prompt is too long|context[_ ](?:length|size|window|limit)|maximum (?:context|model len)",
    re.I,
)
FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management|exists risk)|data_inspection_failed", re.I
)


@cache
def tls() -> ssl.SSLContext:
    """Loading the trusted certificates is slow, so every client shares them."""
    return httpx2.create_ssl_context()


def timeout_until(deadline: float) -> httpx2.Timeout:
    left = deadline - time.monotonic()
    if left <= 0:
        raise ProviderError(reasons.TIMED_OUT(), retry_after=0)
    return httpx2.Timeout(left, connect=min(left, CONNECT_SECONDS))


@contextmanager
def event_stream(response: httpx2.Response, deadline: float) -> Iterator[None]:
    """Read a streamed answer inside this block, and have it cut off at the deadline.

    A read timeout alone starts afresh with each byte, so keep-alive pings would defeat it.
    """
    if not response.headers.get("content-type", "").startswith("text/event-stream"):
        raise ProviderError(
            reasons.NOT_A_MODEL(),
            retry_after=0,
        )
    connection = response.extensions["network_stream"].get_extra_info("socket")
    timer = threading.Timer(deadline - time.monotonic(), _hang_up, [connection])
    timer.daemon = True
    timer.start()
    try:
        yield
    except (ValueError, TypeError, AttributeError) as error:
        raise ProviderError(reasons.UNREADABLE_STREAM(), retry_after=0, billed=True) from error
    finally:
        timer.cancel()


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        # Beneath TLS, whose own shutdown is not safe while another thread reads.
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


def broken_off(deadline: float, cause: BaseException | None = None) -> ProviderError:
    billed = not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
    late = time.monotonic() >= deadline
    detail = reasons.TIMED_OUT() if late else reasons.CONNECTION_FAILED()
    return ProviderError(detail, retry_after=0, billed=billed)


def declined(response: httpx2.Response, complaint: str) -> Answer:
    """A content filter's verdict is an answer. Anything else is raised."""
    if response.status_code in {400, 403, 422} and FILTERED.search(complaint):
        return Answer("", "refused")
    raise refused(response, complaint)


def refused(response: httpx2.Response, complaint: str = "") -> ProviderError:
    status = response.status_code
    # A rate limit's message may point to the billing page too, but it passes.
    spent = "insufficient_quota" in complaint if status == 429 else NO_CREDIT.search(complaint)
    if status in {400, 403, 429} and spent:
        return ProviderError(reasons.NO_CREDIT())
    if status == 413 or (status in {200, 400, 422} and TOO_LONG.search(complaint)):
        return PromptTooLong(reasons.CONTEXT_OVERFLOW())
    if status == 429:
        return ProviderError(reasons.RATE_LIMITED(), retry_after=_wait(response))
    # An error inside a stream arrives under the 200 that opened it.
    if status in {200, 408, 409} or status >= 500:
        return ProviderError(reasons.OVERLOADED(), retry_after=_wait(response))
    known = {
        401: reasons.KEY_REFUSED(),
        402: reasons.NO_CREDIT(),
        403: reasons.MODEL_FORBIDDEN(),
        404: reasons.NO_SUCH_MODEL(),
    }
    return ProviderError(known.get(status, reasons.REQUEST_REFUSED(status)))


def _wait(response: httpx2.Response) -> float:
    """Retry-After in seconds, whether it came as a number or as a date."""
    value = response.headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        seconds = (parse_http_date_safe(value) or 0) - time.time()
    return min(seconds, MAX_RETRY_AFTER_SECONDS) if seconds > 0 else 0
