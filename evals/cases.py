"""What an eval case and a file of cases say. See docs/evals.md for the format."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from ai_runs.providers.scripted import Step
from core.errors import Refusal
from core.files.yaml_files import parse, read_yaml
from core.inputs import UNSTORABLE
from core.money import clean_currency, to_minor
from tickets.choices import ActionKind, Category

T = TypeVar("T")


def _storable(text: str) -> str:
    if UNSTORABLE.search(text):
        raise ValueError("contains a NUL byte or a broken character")
    return text


Line = Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(_storable)]
Text = Annotated[Line, Field(min_length=1)]
CaseId = Annotated[str, StringConstraints(pattern=r"^[\w.-]{1,80}$")]
# A document's slug, or one version of it: `returns@2`.
Source = Annotated[str, StringConstraints(pattern=r"^[^@\x00]+(@\d+)?$")]
OneOrMore = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Stop = Literal[
    "STRUCTURE_INVALID",
    "UNVERIFIED_SOURCE",
    "FALSE_COMPLETION",
    "UNSUPPORTED_FIGURE",
    "ASKS_SECRET",
    "WRONG_STATE",
    "WRONG_WINDOW",
    "MISPLACED_FIGURE",
    "UNAPPROVED_PROMISE",
    "AMOUNT_NOT_STATED",
    "INVALID_PROPOSAL",
    "MODEL_UNAVAILABLE",
]


class Strict(BaseModel):
    """A misspelt field is an error: ignoring it would let a case pass that checks nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class CaseMessage(Strict):
    author: Literal["customer", "agent"]
    text: Text


class Order(Strict):
    number: Text
    total: Decimal
    currency: Line
    status: Line = "delivered"
    items: Line = ""
    tracking: Line = ""
    placed_on: date | None = None
    delivered_on: date | None = None

    @model_validator(mode="after")
    def _is_money(self) -> Self:
        try:
            to_minor(self.total, clean_currency(self.currency))
        except Refusal as refusal:
            raise ValueError(refusal.detail) from None
        return self


class CaseTicket(Strict):
    subject: Text
    body: Text
    earlier: list[CaseMessage] = []
    product: Line = ""
    region: Line = ""
    order: Line = ""
    orders: list[Order] = []


class Expect(Strict):
    sources: OneOrMore[Source] = []
    forbidden_sources: OneOrMore[Source] = []
    no_source: bool = False
    kind: OneOrMore[Literal["policy", "order", "question", "no_reply", "no_source"]] = []
    classification: OneOrMore[Category] = []
    action: OneOrMore[ActionKind] = []
    risk: Literal["low", "medium", "high"] | None = None
    handoff: bool | None = None
    statements: OneOrMore[Text] = []
    forbidden_statements: OneOrMore[Text] = []
    withheld: OneOrMore[Text] = []
    stopped_by: Stop | None = None

    @property
    def needs_draft(self) -> bool:
        return bool(self.sources or self.statements or self.classification or self.action)

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if not self.model_dump(exclude_defaults=True):
            raise ValueError("expects nothing, so the case could never fail")
        if self.needs_draft and (self.no_source or self.stopped_by):
            raise ValueError("describes a draft, which no_source and stopped_by rule out")
        return self


class EvalCase(Strict):
    id: CaseId
    failure: Text
    critical: bool = False
    written_by: Line = ""
    team: Text
    asked_by: Line = ""
    ticket: CaseTicket
    script: list[Step] = []
    expect: Expect


class Waiver(Strict):
    """Lets one regression through the gate, until the end of `expires`."""

    case: CaseId
    owner: Annotated[Text, Field(max_length=120)]
    plan: Annotated[Text, Field(max_length=2000)]
    expires: date


class _CaseFile(Strict):
    team: str = ""
    written_by: str = ""
    cases: Annotated[list[dict[str, Any]], Field(min_length=1)]


def read_cases(path: Path) -> Iterator[tuple[str, EvalCase]]:
    """Each case of a file, with the words that name it in an error."""
    file = parse(_CaseFile, read_yaml(path), origin=path)
    shared = file.model_dump(exclude={"cases"}, exclude_defaults=True)
    for number, row in enumerate(file.cases, start=1):
        origin = f"{path}: case {row['id'] if isinstance(row.get('id'), str) else number}"
        yield origin, parse(EvalCase, shared | row, origin=origin)
