from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.access import Perm, teams_with
from accounts.models import Team
from accounts.service_admin import ServiceAdmin, actor_of
from ai_runs.models import ModelRoute
from ai_runs.routing import set_route

CHOICE = ["model", "prompt_version", "trial_model", "trial_prompt_version", "trial_percent"]


@admin.register(ModelRoute)
class ModelRouteAdmin(ServiceAdmin):
    perm = Perm.SUPERVISE
    fields = list_display = ["team", *CHOICE]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelRoute]:
        own = teams_with(actor_of(request), self.perm)
        return ModelRoute.objects.filter(team_id__in=own).order_by("team")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["team"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        own = Team.objects.filter(pk__in=teams_with(actor_of(request), self.perm))
        return super().formfield_for_foreignkey(db_field, request, queryset=own, **options)

    def save_model(self, request: HttpRequest, obj: ModelRoute, form: Any, change: bool) -> None:
        choice = {name: getattr(obj, name) for name in CHOICE}
        obj.pk = set_route(actor=actor_of(request), team_id=obj.team_id, **choice).pk
