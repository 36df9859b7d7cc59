"""Which model and prompt draft a team's tickets."""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, require
from accounts.models import User
from ai_runs.drafting.case import Setup, default_setup
from ai_runs.drafting.prompt_files import prompt_files
from ai_runs.models import AutoSend, ModelRoute
from audit.trail import record, service
from core.errors import Invalid
from core.inputs import clean_choice, clean_line


def setup_for(team_id: int, ticket_id: UUID | None = None) -> Setup:
    """The team's own choice. A ticket falls into the trial by its id, so all its runs agree."""
    default = default_setup()
    route = ModelRoute.objects.filter(team_id=team_id).first()
    if route is None:
        return default
    model, prompt = route.model or default.model, route.prompt_version or default.prompt_version
    if ticket_id and ticket_id.int % 2**32 % 100 < route.trial_percent:
        model, prompt = route.trial_model or model, route.trial_prompt_version or prompt
    return Setup(default.provider, model, prompt)


@service
def set_route(
    *,
    actor: User,
    team_id: int,
    model: str = "",
    prompt_version: str = "",
    trial_model: str = "",
    trial_prompt_version: str = "",
    trial_percent: int = 0,
) -> ModelRoute:
    require(actor, Perm.SUPERVISE, team_id)
    if not 0 <= trial_percent <= 100:
        raise Invalid("INVALID_PERCENT", _("A share is 0 to 100."), field="trial_percent")
    prompts = ["", *prompt_files()]
    choice = {
        "model": clean_line(model, field="model", limit=200, required=False),
        "prompt_version": clean_choice(prompt_version, prompts, field="prompt_version"),
        "trial_model": clean_line(trial_model, field="trial_model", limit=200, required=False),
        "trial_prompt_version": clean_choice(
            trial_prompt_version, prompts, field="trial_prompt_version"
        ),
        "trial_percent": trial_percent,
    }
    route, _created = ModelRoute.objects.update_or_create(team_id=team_id, defaults=choice)
    record("route.set", actor=actor, target=route, **choice)
    stop_outdated_auto_send(team_id)
    return route


def is_teams_own(switch: AutoSend) -> bool:
    """Whether the pair that earned auto-send is still the team's. A trial of it doesn't count."""
    setup = setup_for(switch.team_id)
    return (switch.model, switch.prompt_version) == (setup.model, setup.prompt_version)


def stop_outdated_auto_send(team_id: int) -> None:
    for switch in AutoSend.objects.filter(team_id=team_id, enabled=True).select_for_update():
        if not is_teams_own(switch):
            stop_auto_send(switch, cause="MODEL_CHANGED")


def stop_auto_send(switch: AutoSend, **why: object) -> None:
    """It stays off until a supervisor turns it on again, and an alert tells them."""
    switch.enabled, switch.changed_by, switch.changed_at = False, None, timezone.now()
    switch.save()
    record("auto_send.stopped", actor=None, target=switch, category=switch.category, **why)
