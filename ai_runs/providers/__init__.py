"""The models that can draft, behind one interface: see `base.Provider`."""

import re
from functools import lru_cache

from django.conf import settings
from django.utils.translation import gettext as _

from ai_runs.providers.base import Provider, ProviderError

_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[!-~]*)?", re.ASCII)


def provider_for(name: str, model: str) -> Provider:
    if name == "quote":
        from ai_runs.providers.quote import QuoteProvider

        return QuoteProvider()
    # The key and address belong to the configured provider and must never reach another.
    if name != settings.MODEL_PROVIDER:
        raise ProviderError(_("SIGNOFF_MODEL_PROVIDER is not set to %s.") % name)
    return _connect(name, model or settings.MODEL, settings.MODEL_API_KEY, settings.MODEL_BASE_URL)


@lru_cache(maxsize=16)
def _connect(name: str, model: str, api_key: str, base_url: str) -> Provider:
    """One client for all threads, imported late so that other processes start without it."""
    if not (api_key.isascii() and api_key.isprintable()):
        raise ProviderError(_("SIGNOFF_MODEL_API_KEY holds a character that no key has."))
    if base_url and not _ADDRESS.fullmatch(base_url):
        raise ProviderError(_("SIGNOFF_MODEL_BASE_URL must look like https://host:port/path."))
    if name == "anthropic":
        from ai_runs.providers.anthropic import AnthropicProvider

        return AnthropicProvider(model, api_key, base_url)
    from ai_runs.providers.openai import OpenAIProvider

    return OpenAIProvider(model, api_key, base_url)
