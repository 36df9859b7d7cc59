"""What every provider is asked, and what it answers."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol

from django.conf import settings
from pydantic import BaseModel

# Reading stops here. The longest valid answer is a fraction of it.
MAX_ANSWER_CHARS = 60_000

Stop = Literal["finished", "refused", "truncated"]


@dataclass(frozen=True)
class Request:
    system: str  # our instructions, the same for every ticket
    user: str  # one JSON document: the only place where a customer's words appear
    schema: type[BaseModel]
    deadline: float  # on the `time.monotonic` clock


@dataclass(frozen=True)
class Answer:
    text: str
    stop: Stop = "finished"
    model: str = ""  # as the provider names it, which may be more exact than what was asked for
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)


class ProviderError(Exception):
    """No answer came. The message is our own wording: a provider's may echo text or the key."""

    def __init__(self, detail: str, *, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after  # None: the same call would fail again


class Provider(Protocol):
    model: str
    parameters: dict[str, Any]

    def complete(self, request: Request) -> Answer:
        """Make one call, without sleeping or retrying: the run's row schedules the next try."""


def cost_of(model: str, input_tokens: float, output_tokens: int) -> Decimal:
    """US dollars at the price whose name fits best; zero for a model with no known price."""
    name = max(filter(model.startswith, settings.MODEL_PRICES), key=len, default=None)
    if name is None:
        return Decimal(0)
    input_price, output_price = settings.MODEL_PRICES[name]
    total = Decimal(input_tokens) * input_price + output_tokens * output_price
    return (total / 1_000_000).quantize(Decimal("0.000001"))
