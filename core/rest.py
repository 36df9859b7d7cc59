"""What every REST endpoint shares: one error shape, bounded JSON, paging and a rate limit."""

import io
import time
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import IO, Any

from django.conf import settings
from django.core.cache import caches
from django.core.exceptions import RequestDataTooBig, ValidationError
from django.http import Http404
from rest_framework import exceptions, pagination, parsers, serializers, throttling
from rest_framework.request import Request
from rest_framework.response import Response

from core.context import origin
from core.errors import Invalid, NotFound, Refusal, TooLarge
from core.money import to_major


def valid(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    """The fields of a request body, which may have no others."""
    refuse_unknown(_reusable(serializer), data)
    return valid_query(serializer, data)


def valid_query(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    """The declared parameters of a query string, which paging and filters share."""
    reader = _reusable(serializer)
    if isinstance(data, dict) and None in data.values():
        # Clients send null for a field that they mean to leave out.
        nullable = {name for name, field in reader.fields.items() if field.allow_null}
        data = {
            name: value for name, value in data.items() if value is not None or name in nullable
        }
    return dict(reader.run_validation([] if data is None else data))


def refuse_unknown(field: Any, data: Any, path: str = "") -> None:
    """Ignoring a field such as `cc` would do something other than what the caller asked for."""
    if isinstance(field, serializers.Serializer) and isinstance(data, Mapping):
        for name, value in data.items():
            if name not in field.fields:
                known = ", ".join(key for key, each in field.fields.items() if not each.read_only)
                problem = f"There is no such field. The fields are: {known or 'none'}."
                raise exceptions.ValidationError({f"{path}.{name[:60]}": [problem]})
            if not field.fields[name].read_only:
                refuse_unknown(field.fields[name], value, f"{path}.{name}")
    elif isinstance(data, list) and hasattr(field, "child"):
        for index, each in enumerate(data):
            refuse_unknown(field.child, each, f"{path}[{index}]")


class KnownFieldsOnly:
    """For DRF's generic views, which read their body without `valid`."""

    def get_serializer(self, *args: Any, **options: Any) -> Any:
        serializer = super().get_serializer(*args, **options)  # type: ignore[misc]
        refuse_unknown(serializer, options.get("data"))
        return serializer


def fields_of(serializer: type[serializers.Serializer[Any]]) -> Collection[str]:
    return _reusable(serializer).fields.keys()


def shown(serializer: type[serializers.Serializer[Any]], instance: Any) -> Any:
    return _reusable(serializer).to_representation(instance)


@cache
def _reusable(serializer: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """Building a serializer's fields costs more than using them, and these uses keep no state."""
    return serializer()


def error_body(refusal: Refusal) -> dict[str, Any]:
    # A detail may quote input, and half a surrogate pair cannot be encoded.
    detail = refusal.detail.encode(errors="replace").decode()
    body = {"code": refusal.code, "detail": detail, "request_id": origin().request_id}
    return body | ({"field": refusal.field} if refusal.field else {}) | refusal.extra


def handle_exception(error: Exception, context: Mapping[str, Any]) -> Response | None:
    if isinstance(error, Http404):
        error = NotFound()
    elif isinstance(error, RequestDataTooBig):
        error = _too_large()
    elif isinstance(error, exceptions.ValidationError):
        problems = list(_problems(error.detail))[:20]
        detail = " ".join(f"{field or 'body'}: {message}" for field, message in problems)
        error = Invalid("INVALID", detail, field=problems[0][0])
    if isinstance(error, Refusal):
        return Response(error_body(error), status=error.status)
    if not isinstance(error, exceptions.APIException):
        return None
    body = error_body(Refusal(error.default_code.upper(), error.detail))
    headers = {
        "WWW-Authenticate": getattr(error, "auth_header", None),
        "Retry-After": getattr(error, "wait", None),
    }
    return Response(body, error.status_code, headers={k: str(v) for k, v in headers.items() if v})


def _problems(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, Mapping):
        for key, inner in detail.items():
            name = "" if key == "non_field_errors" else key
            yield from _problems(inner, f"{path}.{name}".strip("."))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _problems(inner, path if isinstance(inner, str) else f"{path}[{index}]")
    else:
        yield path, str(detail)


def _too_large() -> TooLarge:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return TooLarge("TOO_LARGE", f"The request body is over {limit:,} bytes.", field="body")


class BoundedJSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        body = stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        if len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise _too_large()
        try:
            return super().parse(io.BytesIO(body), media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError("The JSON body is nested too deeply.") from None


class NewestFirst(pagination.CursorPagination):
    ordering = "-pk"
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, ValidationError, exceptions.NotFound):
            raise Invalid("INVALID_CURSOR", "cursor is not one of ours.", field="cursor") from None


class RateLimit(throttling.BaseThrottle):
    """Calls a minute for one account, counted in each web process so that it costs no query."""

    def allow_request(self, request: Request, view: Any) -> bool:
        key = f"rate:{request.user.pk or self.get_ident(request)}:{int(time.time() // 60)}"
        caches["local"].add(key, 0, timeout=120)
        return bool(caches["local"].incr(key) <= settings.API_CALLS_PER_MINUTE)

    def wait(self) -> int:
        return 60 - int(time.time() % 60)


class Money(serializers.DecimalField):
    """A decimal such as "49.00" outside, minor units of the row's currency inside."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=None, decimal_places=None, **options)

    def get_attribute(self, row: Any) -> Any:
        minor = super().get_attribute(row)
        return None if minor is None else to_major(minor, row.currency)  # type: ignore[arg-type]


class Input(serializers.Serializer[Any]):
    """A request body. The services check lengths and meaning; this checks types."""


def optional_text() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True)
