"""What every provider is asked, and what it answers."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol

from django.conf import settings
from pydantic import BaseModel

# Reading stops here. The longest valid answer is a fraction of it.
MAX_ANSWER_CHARS = 60_000

Stop = Literal["finished", "refused", "truncated"]
Price = tuple[Decimal, Decimal]  # US dollars for a million input and output tokens


@dataclass(frozen=True)
class Request:
    system: str  # our instructions, the same for every ticket
    user: str  # one JSON document: the only place where a customer's words appear
    schema: type[BaseModel]
    deadline: float  # on the `time.monotonic` clock
    # The schema with only this call's choices, for a provider that can enforce one.
    narrowed: dict[str, Any] | None = None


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

    def __init__(
        self, detail: str, *, retry_after: float | None = None, billed: bool = False
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after  # None: the same call would fail again
        self.billed = billed  # The model had probably started, so the call may be charged for.


class PromptTooLong(ProviderError):
    """A shorter one may work."""


class Provider(Protocol):
    model: str
    parameters: dict[str, Any]

    def complete(self, request: Request) -> Answer:
        """Make one call, without sleeping or retrying: the run's row schedules the next try."""


def price_of(model: str) -> Price | None:
    """The price whose name fits best. None is unknown, which is not the same as free."""
    name = max(filter(model.startswith, settings.MODEL_PRICES), key=len, default=None)
    return None if name is None else settings.MODEL_PRICES[name]


def cost_of(model: str, input_tokens: float, output_tokens: int) -> Decimal:
    """US dollars; zero for a model with no known price."""
    price = price_of(model)
    return cost_at(price, input_tokens, output_tokens) if price else Decimal(0)


def cost_at(price: Price, input_tokens: float, output_tokens: int) -> Decimal:
    total = Decimal(input_tokens) * price[0] + output_tokens * price[1]
    return (total / 1_000_000).quantize(Decimal("0.000001"))
