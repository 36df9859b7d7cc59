from csp.decorators import csp_update
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.decorators.cache import cache_page
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from accounts.views import accept_invitation
from core.middleware import not_found

gone = login_not_required(not_found)
# Public, and slow to generate.
api_schema = cache_page(3600, cache="local")(SpectacularAPIView.as_view())
api_docs = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema")
)

api: list[URLPattern | URLResolver] = [
    path("schema/", api_schema, name="api-schema"),
    path("docs/", api_docs, name="api-docs"),
    path("", include("desk.urls")),
    path("", include("desk.api.tidying_urls")),
    path("", include("desk.api.sorting_urls")),
    path("", include("desk.assistant.urls")),
    path("", include("workbench.replies.api")),
    path("", include("shop.urls")),
    path("", include("knowledge.urls")),
    path("", include("intake.urls")),
    path("imports/", include("intake.history.urls")),
    path("", include("integrations.urls")),
    path("", include("accounts.urls")),
    path("", include("privacy.urls")),
    path("", include("oversight.urls")),
    path("", include("evals.urls")),
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("admin/", admin.site.urls),
    # An address is an identity here, so only an admin gives one out.
    re_path(
        r"^accounts/(?:email|confirm-email|signup|3rdparty/signup)/|^accounts/3rdparty/$", gone
    ),
    path("accounts/invitation/", accept_invitation, name="accept_invitation"),
    path("accounts/", include("allauth.urls")),
    path("", include("workbench.urls")),
]

handler404 = "core.middleware.not_found"
