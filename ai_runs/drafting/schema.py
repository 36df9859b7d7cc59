"""The one shape of a model's answer, and the reading of untrusted text into it."""

import re
import unicodedata
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ai_runs import reasons
from ai_runs.providers.base import Answer

MAX_REPLY_CHARS = 4000

# Servers that cannot enforce a schema may put reasoning before the object, or a fence around it.
_WRAPPED = re.compile(r"(?:<think>.*?</think>\s*)?(?:```(?:json)?)?(.*?)(?:```)?", re.DOTALL)


def visible(text: str) -> str:
    """Drop what a reviewer cannot see, so that the text checked is the text read and sent."""
    return "".join(
        char
        for char in text
        if char in "\n\t" or unicodedata.category(char) not in {"Cc", "Cf", "Cs"}
    )


def _on_text(change: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value.strip()) if isinstance(value, str) else value)


Visible, AnyCase = _on_text(visible), _on_text(str.lower)
Name = Annotated[str, Field(max_length=100), Visible]
Line = Annotated[str, Field(max_length=500), Visible]
Lines = Annotated[list[Line], Field(max_length=10)]


def _require_all(schema: dict[str, Any]) -> None:
    """Strict structured output wants every property required, and no defaults."""
    schema["required"] = list(schema["properties"])
    for definition in schema["properties"].values():
        definition.pop("default", None)


class Shape(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, json_schema_extra=_require_all
    )


class Citation(Shape):
    id: Name
    quote: Annotated[str, Field(max_length=2000), Visible]


class Proposal(Shape):
    order: Name | None = None
    amount: Name | None = Field(None, description='A plain decimal, such as "49.00".')
    currency: Name | None = None
    coupon: Name | None = None
    address: Line | None = None
    item: Line | None = None


class Suggestion(Shape):
    classification: Annotated[
        Literal[
            "faq",
            "billing",
            "refund",
            "logistics",
            "product_quality",
            "bug",
            "account_change",
            "legal",
            "other",
        ],
        AnyCase,
    ]
    priority: Annotated[Literal["low", "normal", "high", "urgent"], AnyCase]
    sentiment: Annotated[Literal["calm", "frustrated", "angry"], AnyCase]
    confidence: Annotated[float, Field(ge=0, le=1, strict=True)]
    action: Annotated[
        Literal["reply", "refund", "reship", "change_address", "compensate", "escalate"], AnyCase
    ]
    proposal: Proposal | None
    sources: Annotated[list[Citation], Field(max_length=6)]
    draft_reply: Annotated[str, Field(max_length=MAX_REPLY_CHARS), Visible]
    risk_level: Annotated[Literal["low", "medium", "high"], AnyCase]
    risks: Lines
    requires_human_confirmation: bool
    next_actions: Lines
    missing_information: Lines


class Unreadable(Exception):
    """The message says what is wrong with an answer, without repeating it."""


S = TypeVar("S", bound=Shape)


def read(answer: Answer, shape: type[S]) -> S:
    if answer.stop != "finished":
        raise Unreadable(reasons.CUT_OFF())
    unwrapped = _WRAPPED.fullmatch(answer.text.strip())
    if not (unwrapped and unwrapped[1].strip()):
        raise Unreadable(reasons.BLANK_ANSWER())
    try:
        return shape.model_validate_json(unwrapped[1].encode(errors="replace"))
    except ValidationError as error:
        faults = [
            f"{visible('.'.join(map(str, fault['loc'])))[:60] or 'JSON'}: {fault['msg']}."
            for fault in error.errors()[:5]
        ]
        raise Unreadable(" ".join(faults)) from None
