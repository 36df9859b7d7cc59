"""The models that can draft, behind one interface: see `base.Provider`."""

import re
from functools import lru_cache

from django.conf import settings

from ai_runs import reasons
from ai_runs.providers.base import Provider, ProviderError

_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[!-~]*)?", re.ASCII)


def provider_for(name: str, model: str) -> Provider:
    if name == "quote":
        from ai_runs.providers.quote import QuoteProvider

        return QuoteProvider()
    # The key and address belong to the configured provider and must never reach another.
    if name != settings.MODEL_PROVIDER:
        raise ProviderError(reasons.OTHER_PROVIDER(name))
    return _connect(name, model or settings.MODEL, settings.MODEL_API_KEY, settings.MODEL_BASE_URL)


@lru_cache(maxsize=16)
def _connect(name: str, model: str, api_key: str, base_url: str) -> Provider:
    """One client for all threads, imported late so that other processes start without it."""
    if not (api_key.isascii() and api_key.isprintable()):
        raise ProviderError(reasons.MALFORMED_KEY())
    if base_url and not _ADDRESS.fullmatch(base_url):
        raise ProviderError(reasons.MALFORMED_ADDRESS())
    if name == "anthropic":
        from ai_runs.providers.anthropic import AnthropicProvider

        return AnthropicProvider(model, api_key, base_url)
    from ai_runs.providers.openai import OpenAIProvider

    return OpenAIProvider(model, api_key, base_url)
