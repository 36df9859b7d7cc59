from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from core.context import working_for
from core.errors import Invalid, NotFound, Refusal, TooLarge
from core.files.reading import check_upload_length
from core.ids import new_id
from core.rest import error_body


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


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    body = error_body(refusal)
    if request.path.startswith("/api/"):
        return JsonResponse(body, status=refusal.status)
    return render(request, "error.html", body | {"status": refusal.status}, status=refusal.status)


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return refuse(request, NotFound())
