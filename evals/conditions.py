"""Everything besides the cases that decides a run's results, so that a change can be explained."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.db.models.functions import MD5

from accounts.models import Team
from ai_runs.drafting import verdict
from ai_runs.drafting.case import default_setup
from ai_runs.drafting.prompt_files import load_prompt
from ai_runs.providers import provider_for
from ai_runs.providers.base import ProviderError
from ai_runs.routing import setup_for
from evals.models import EvalRun
from knowledge.availability import in_force
from knowledge.models import Space, Version
from tickets.risk import assess


def current_conditions(run: EvalRun) -> dict[str, Any]:
    """A flat table. The keys `rules:TEAM`, `pinned:TEAM` and `policy:SLUG` name their subject."""
    setup = run.tried_on(default_setup())
    conditions: dict[str, Any] = {
        "provider": setup.provider,
        "model": setup.model,
        "prompt": f"{setup.prompt_version} ({_digest(load_prompt(setup.prompt_version))})",
        "embedder": Space.current().model,
        "reranker": settings.RERANKER_MODEL,
        "whole_policy_bytes": settings.WHOLE_POLICY_BYTES,
        "threshold:retrieval": settings.RETRIEVAL_STRICTNESS,
        "threshold:confidence": verdict.CONFIDENT,
    }
    try:
        provider = provider_for(setup.provider, setup.model)
        conditions |= {"model": provider.model, "parameters": dict(provider.parameters)}
    except ProviderError:
        conditions["parameters"] = None  # Each case will report why.
    for team in Team.objects.filter(pk__in=run.team_ids):
        conditions[f"rules:{team.slug}"] = assess("", team_id=team.pk).rule_version
        if (own := run.tried_on(setup_for(team.pk))) != setup:
            conditions[f"pinned:{team.slug}"] = f"{own.model} {own.prompt_version}"
    live = Version.objects.filter(in_force())
    for slug, number, digest in live.values_list("document__slug", "number", MD5("text")):
        conditions[f"policy:{slug}"] = f"v{number} ({digest[:8]})"
    return conditions


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[tuple[str, Any, Any]]:
    """Each condition that changed, with its two values."""
    if not (before and after):
        return []
    # The rules of a team that only one of the runs covered have not changed.
    names = {name for name in before.keys() ^ after.keys() if not name.startswith("rules:")}
    names |= {name for name in before.keys() & after.keys() if before[name] != after[name]}
    return [(name, before.get(name, "–"), after.get(name, "–")) for name in sorted(names)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
