from collections.abc import Callable
from enum import Enum, auto

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from core.context import working_for
from core.errors import Invalid, NotFound, Refusal, TooLarge, Unavailable
from core.files.reading import check_upload_length
from core.ids import new_id
from core.rest import error_body

# Where in a request's environment the web server says why it gave up on the body.
BODY_PROBLEM = "signoff.body_problem"


class BodyProblem(Enum):
    TOO_SLOW = auto()
    NO_ROOM = auto()


class TooSlow(Refusal):
    status = 408


class RequestMiddleware:
    """Gives each request an id, and turns a refusal raised by a page into an error page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Never taken from a header: the id goes into the audit log, which holds no outside text.
        request_id = new_id().hex
        with working_for(request_id):
            response = self.get_response(request)
        response["X-Request-ID"] = request_id
        return response

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        if problem := request.META.get(BODY_PROBLEM):
            return refuse(request, _refusal_for(problem))
        try:
            # Before the CSRF check, which reads a form's whole body.
            check_upload_length(request)
        except TooLarge as refusal:
            return refuse(request, refusal)
        if "\x00" in request.path:
            return refuse(request, NotFound())
        for name, values in request.GET.lists():
            if any("\x00" in value for value in values):
                detail = f"{name} contains a NUL byte."
                return refuse(request, Invalid("INVALID_CHARACTER", detail, field=name))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refuse(request, error) if isinstance(error, Refusal) else None


def _refusal_for(problem: BodyProblem) -> Refusal:
    if problem == BodyProblem.TOO_SLOW:
        return TooSlow("TOO_SLOW", _("The request took too long to arrive. Send it again."))
    return Unavailable("BUSY", _("There is no room for this upload now. Try again shortly."))


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    body = error_body(refusal)
    if request.path.startswith("/api/"):
        return JsonResponse(body, status=refusal.status)
    return render(request, "error.html", body | {"status": refusal.status}, status=refusal.status)


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return refuse(request, NotFound())
