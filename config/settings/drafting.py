"""Which model drafts, and within what bounds. See docs/models.md."""

from decimal import Decimal

import environ
from django.core.exceptions import ImproperlyConfigured

_env = environ.Env()

MODEL_PROVIDER = _env.str("SIGNOFF_MODEL_PROVIDER", "").strip().lower() or "quote"
if MODEL_PROVIDER not in {"quote", "anthropic", "openai"}:
    raise ImproperlyConfigured(
        f"SIGNOFF_MODEL_PROVIDER is {MODEL_PROVIDER!r}: choose quote, anthropic or openai."
    )
MODEL = _env.str("SIGNOFF_MODEL", "") or (
    "claude-sonnet-5-6" if MODEL_PROVIDER == "anthropic" else ""
)
MODEL_API_KEY = _env.str("SIGNOFF_MODEL_API_KEY", "").strip()
MODEL_BASE_URL = _env.str("SIGNOFF_MODEL_BASE_URL", "").strip()
# A second call checks each draft against its evidence, with the drafting model unless one is named.
SECOND_READING = _env.bool("SIGNOFF_SECOND_READING", True)
READING_MODEL = _env.str("SIGNOFF_READING_MODEL", "").strip()

# For a draft and its repair together, so it bounds how long a run holds its lease.
MODEL_DEADLINE_SECONDS = _env.float("SIGNOFF_MODEL_DEADLINE_SECONDS", 90)
MODEL_MAX_TOKENS = _env.int("SIGNOFF_MODEL_MAX_TOKENS", 8000)
# How much a model thinks before it answers. Empty leaves that to the provider.
MODEL_EFFORT = _env.str("SIGNOFF_MODEL_EFFORT", "").strip().lower()
if MODEL_EFFORT not in {"", "none", "minimal", "low", "medium", "high", "xhigh", "max"}:
    raise ImproperlyConfigured(
        f"SIGNOFF_MODEL_EFFORT is {MODEL_EFFORT!r}: choose none, low, medium or high."
    )
# Drafts in flight at once, over all workers; 0 is no limit. Ollama, on its port, serves only one.
MODEL_CONCURRENCY = _env.int("SIGNOFF_MODEL_CONCURRENCY", int(":11434" in MODEL_BASE_URL))
# What one customer's messages may take in a day: this many drafts, or this share of the budget.
MAX_DRAFTS_PER_SENDER = _env.int("SIGNOFF_MAX_DRAFTS_PER_SENDER", 50)
SENDER_BUDGET_PERCENT = _env.float("SIGNOFF_SENDER_BUDGET_PERCENT", 10)

# US dollars for a million input and output tokens, by the start of the model's name.
MODEL_PRICES = {
    "claude-sonnet-5": (Decimal(2), Decimal(10)),
    "claude-opus-5": (Decimal(5), Decimal(25)),
    "claude-opus-5-5": (Decimal(4), Decimal(20)),
    "claude-opus-5-6": (Decimal(4), Decimal(20)),
    "claude-haiku-4-5": (Decimal(1), Decimal(5)),
}
# What a model with no price uses up of the daily budget. It is never shown as its cost.
ASSUMED_MODEL_PRICE = (Decimal(5), Decimal(25))
try:
    for _name, _price in _env.dict("SIGNOFF_MODEL_PRICES", default={}).items():
        _input, _output = _price.split("/")
        MODEL_PRICES[_name] = (Decimal(_input), Decimal(_output))
except (ValueError, ArithmeticError) as error:
    raise ImproperlyConfigured("Write SIGNOFF_MODEL_PRICES as model=2/10,other=0.3/1.2") from error

PROMPT_VERSION = _env.str("SIGNOFF_PROMPT_VERSION", "v2")
# A folder of the operator's own prompt versions, each a VERSION.md.
PROMPT_FOLDER = _env.str("SIGNOFF_PROMPT_FOLDER", "")

ASSISTANT_IDLE_SECONDS = _env.int("SIGNOFF_ASSISTANT_IDLE_SECONDS", 600)
