import logging
import time
from collections.abc import Callable

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from core.errors import Unavailable
from core.middleware import refuse
from operations.logs import route_of
from operations.metrics import metrics
from operations.readiness import READY, Readiness

logger = logging.getLogger(__name__)


class OperationsMiddleware:
    """Answers probes and logs requests.

    It comes first because a load balancer probes by address and over plain HTTP, which the host
    check and the redirect to HTTPS would turn away.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.readiness = Readiness()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        probe = request.path_info.rstrip("/")
        if probe == "/livez":
            return JsonResponse({"status": "alive"})
        if probe == "/healthz":
            status = self.readiness.status()
            return JsonResponse({"status": status}, status=200 if status == READY else 503)
        if probe == "/metrics":
            return metrics(request)

        started = time.perf_counter()
        response = self.get_response(request)
        if request.resolver_match or response.status_code >= 400:
            fields = {
                "request_id": response.get("X-Request-ID"),
                "method": request.method,
                "route": route_of(request),
                "status": response.status_code,
                "ms": round((time.perf_counter() - started) * 1000, 1),
            }
            logger.info("request", extra={"fields": fields})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (isinstance(error, OperationalError) and request.path.startswith("/api/")):
            return None
        logger.error("The database failed a request", exc_info=error)
        detail = _("The database is not available. Try again shortly.")
        return refuse(request, Unavailable("DATABASE_UNAVAILABLE", detail))
