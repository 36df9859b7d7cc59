"""The shape of a model's answer, and the reading of untrusted text into it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ai_runs import reasons
from ai_runs.providers.base import Answer
from tickets.choices import APPROVABLE_KINDS, Category

MAX_REPLY_CHARS = 4000
MAX_ACTIONS = 3

Kind = Literal["order", "policy", "question", "no_reply", "no_source", "search", "escalate"]

# Servers that cannot enforce a schema may put reasoning before the object, or a fence around it.
# Some chat templates write the opening <think> themselves.
_WRAPPED = re.compile(r"(?:(?![{`]).*?</think>\s*)?(?:```(?:json)?)?(.*?)(?:```)?", re.DOTALL)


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


def _one_of(names: Sequence[str]) -> Any:
    return Annotated[Literal[tuple(names)], AnyCase]


def _as_asked(schema: dict[str, Any], shape: type["Shape"]) -> None:
    """Strict structured output wants every property required, and no defaults."""
    if shape.ASKED:
        schema["properties"] = {name: schema["properties"][name] for name in shape.ASKED}
    schema["required"] = list(schema["properties"])
    for definition in [schema, *schema["properties"].values()]:
        definition.pop("default", None)
        definition.pop("title", None)
    schema.pop("description", None)


class Shape(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, json_schema_extra=_as_asked
    )

    # The fields that a model is asked for, in the order that it writes them, if not all.
    ASKED: ClassVar[tuple[str, ...]] = ()


class Citation(Shape):
    # Claude may end a list early when its items end in free text, so the id comes last.
    quote: Annotated[str, Field(max_length=2000), Visible] = ""
    id: Name


class Proposal(Shape):
    order: Name | None = None
    amount: Name | None = None
    currency: Name | None = None
    coupon: Name | None = None
    address: Line | None = None
    item: Line | None = None


class ProposedAction(Shape):
    kind: _one_of(APPROVABLE_KINDS[1:])  # type: ignore[valid-type]
    proposal: Proposal


class Suggestion(Shape):
    """Reads an answer of either shape, and asks for the short one."""

    ASKED: ClassVar[tuple[str, ...]] = (
        # A model that writes its actions first proposes one, and then promises it unasked.
        *("classification", "kind", "sources", "draft_reply", "actions"),
        *("sentiment", "priority", "risk_level", "confidence", "note"),
    )

    classification: _one_of(Category.values)  # type: ignore[valid-type]
    kind: Annotated[Kind, AnyCase] = "policy"
    sources: Annotated[list[Citation], Field(max_length=6)]
    actions: Annotated[list[ProposedAction], Field(max_length=MAX_ACTIONS)] = []
    draft_reply: Annotated[str, Field(max_length=MAX_REPLY_CHARS), Visible]
    sentiment: Annotated[Literal["calm", "frustrated", "angry"], AnyCase]
    priority: Annotated[Literal["low", "normal", "high", "urgent"], AnyCase]
    risk_level: Annotated[Literal["low", "medium", "high"], AnyCase]
    confidence: Annotated[float, Field(ge=0, le=1, strict=True)]
    note: Line | None = None

    # Only the first shape asks for these. `tidying` fills them in from the others.
    action: _one_of([*APPROVABLE_KINDS, "escalate"]) = "reply"  # type: ignore[valid-type]
    proposal: Proposal | None = None
    risks: Lines = []
    requires_human_confirmation: bool = False
    next_actions: Lines = []
    missing_information: Lines = []

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        given = self.model_fields_set
        if "kind" not in given and not given.issuperset(FirstSuggestion.ASKED):
            absent = [name for name in self.ASKED if name not in given]
            raise ValueError(f"these are required: {', '.join(absent)}")
        return self


class FirstSuggestion(Suggestion):
    """What prompt v1, and any that was copied from it, asks for."""

    ASKED: ClassVar[tuple[str, ...]] = (
        *("classification", "priority", "sentiment", "confidence", "action", "proposal"),
        *("sources", "draft_reply", "risk_level", "risks", "requires_human_confirmation"),
        *("next_actions", "missing_information"),
    )


def narrowed(
    shape: type[Suggestion],
    *,
    passages: Sequence[str],
    orders: Sequence[str],
    actions: Sequence[str],
    may_search: bool,
) -> dict[str, Any]:
    """The shape's JSON schema, allowing only this run's ids and what can be done in it."""
    schema = shape.model_json_schema()
    fields, parts = schema["properties"], schema["$defs"]
    if passages or orders:
        parts["Citation"]["properties"]["id"] = {"type": "string", "enum": [*passages, *orders]}
    if "kind" in fields:
        possible = {"search": may_search, "order": orders, "policy": passages}
        fields["kind"]["enum"] = [each for each in fields["kind"]["enum"] if possible.get(each, 1)]
        if orders:
            parts["Proposal"]["properties"]["order"] = {
                "anyOf": [{"type": "string", "enum": list(orders)}, {"type": "null"}]
            }
        if actions:
            parts["ProposedAction"]["properties"]["kind"]["enum"] = list(actions)
        else:
            fields["actions"]["maxItems"] = 0
    return schema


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
