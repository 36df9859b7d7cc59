from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from accounts.access import Perm, teams_with
from accounts.models import Team
from accounts.service_admin import ServiceAdmin, actor_of
from desk.risk_rules import save_rule, try_rule, visible_rules
from tickets.models import RiskRule, Ticket

LINKS_SHOWN = 20
RULES_TRIED_AT_ONCE = 10


@admin.register(RiskRule)
class RiskRuleAdmin(ServiceAdmin):
    perm = Perm.SUPERVISE
    fields = ["phrase", "flag", "team", "enabled"]
    list_display = ["phrase", "flag", "team", "enabled"]
    list_filter = ["enabled", "flag"]
    list_select_related = ["team"]
    search_fields = ["phrase"]
    actions = ["try_on_past_tickets"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[RiskRule]:
        return visible_rules(actor_of(request)).order_by("phrase")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_for_every_team = obj is not None and obj.team_id is None
        return self._admits(request) and (not is_for_every_team or actor_of(request).is_superuser)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        actor = actor_of(request)
        options["queryset"] = Team.objects.filter(pk__in=teams_with(actor, Perm.SUPERVISE))
        options["required"] = not actor.is_superuser
        return super().formfield_for_foreignkey(db_field, request, **options)

    def save_model(self, request: HttpRequest, obj: RiskRule, form: Any, change: bool) -> None:
        obj.pk = save_rule(
            actor=actor_of(request),
            rule_id=obj.pk,
            phrase=obj.phrase,
            flag=obj.flag,
            team_id=obj.team_id,
            enabled=obj.enabled,
        ).pk

    @admin.action(description=_("Try on past tickets"))
    def try_on_past_tickets(self, request: HttpRequest, rules: QuerySet[RiskRule]) -> None:
        if len(rules) > RULES_TRIED_AT_ONCE:
            messages.error(request, _("Try at most %d rules at once.") % RULES_TRIED_AT_ONCE)
            return
        for rule in rules:
            trial = try_rule(actor=actor_of(request), rule_id=rule.pk)
            summary = _("“%(phrase)s” matches %(matched)d of the newest %(tried)d tickets.") % {
                "phrase": rule.phrase,
                "matched": len(trial.matched),
                "tried": trial.tried,
            }
            shown = trial.matched[:LINKS_SHOWN]
            links = format_html_join(
                " ",
                '<a class="underline" href="{}">#{}</a>',
                ((reverse("ticket", args=[pk]), Ticket.reference_of(pk)) for pk in shown),
            )
            messages.info(request, format_html("{} {}", summary, links))
