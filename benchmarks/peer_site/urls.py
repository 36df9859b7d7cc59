import logging

from django.contrib import admin
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from helpdesk.email import extract_email_metadata  # type: ignore[import-not-found]
from helpdesk.models import Queue  # type: ignore[import-not-found]


@csrf_exempt
def inbound_mail(request: HttpRequest, address: str) -> JsonResponse:
    """It has no endpoint for mail. This is the call that its poller makes for each one."""
    queue = Queue.objects.get(email_address=address)
    ticket = extract_email_metadata(request.body.decode(), queue, logging.getLogger("mail"))
    return JsonResponse({"ticket_id": ticket.pk}, status=201)


urlpatterns = [
    path("inbound-mail/<str:address>/", inbound_mail),
    path("admin/", admin.site.urls),
    path("", include("helpdesk.urls")),
]
