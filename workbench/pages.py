"""What the views of every area share."""

from uuid import UUID

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.models import User
from core.errors import Invalid, Refusal
from core.field_names import field_name

require_form = require_http_methods(["GET", "HEAD", "POST"])


class SignedIn(HttpRequest):
    """The type of a request that has passed the sign-in check."""

    user: User


def whole_number(value: str, *, field: str) -> int:
    if not (value.isdecimal() and len(value) < 19):
        raise Invalid(
            "INVALID_NUMBER", _("%s must be a whole number.") % field_name(field), field=field
        )
    return int(value)


def read_id(value: str, *, field: str) -> UUID:
    try:
        return UUID(value)
    except ValueError:
        raise Invalid(
            "INVALID_ID", _("%s is not an id.") % field_name(field), field=field
        ) from None


def show_refusal(form: BaseForm, refusal: Refusal) -> None:
    """Put a service's refusal beside the field that it names."""
    shown = {field.name for field in form.visible_fields()}
    form.add_error(refusal.field if refusal.field in shown else None, refusal.detail)


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    """Leave for another page. htmx would follow a plain redirect and swap that page in."""
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": url})
    return HttpResponseRedirect(url)
