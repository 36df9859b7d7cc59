"""One small real call, to learn whether the configured model works."""

import time

from django.conf import settings
from pydantic import BaseModel, ConfigDict

from ai_runs.providers import provider_for
from ai_runs.providers.base import Request


class Pong(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ok: bool


def probe_model(seconds: float = 20, model: str = "") -> None:
    """Raises ProviderError, which says what to fix. No customer text is sent."""
    if settings.MODEL_PROVIDER != "quote":
        request = Request('Answer {"ok": true} in JSON.', "{}", Pong, time.monotonic() + seconds)
        provider_for(settings.MODEL_PROVIDER, model or settings.MODEL).complete(request)
