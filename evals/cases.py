"""What an eval case says, and reading cases from YAML. See docs/evals.md for the format."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from django.utils.translation import gettext as _
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from core.errors import Invalid, Refusal
from core.money import clean_currency, to_minor
from tickets.choices import Category

LARGEST_FILE = 2 * 2**20
MOST_VALUES = 200_000
T = TypeVar("T")


def _storable(text: str) -> str:
    if re.search("[\x00\ud800-\udfff]", text):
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
    "INVALID_PROPOSAL",
    "MODEL_UNAVAILABLE",
]


class Strict(BaseModel):
    """A misspelt field is an error: ignoring it would let a case pass that checks nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Turn(Strict):
    author: Literal["customer", "agent"]
    text: Text


class Order(Strict):
    number: Text
    total: Decimal
    currency: Line
    status: Line = "delivered"
    items: Line = ""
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
    earlier: list[Turn] = []
    product: Line = ""
    region: Line = ""
    order: Line = ""
    orders: list[Order] = []


class Step(Strict):
    """What a scripted model does when it is called."""

    answer: dict[str, JsonValue] | None = None
    raw: str | None = None
    error: Literal["timeout"] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if [self.answer, self.raw, self.error].count(None) != 2:
            raise ValueError("give exactly one of answer, raw and error")
        return self


class Expect(Strict):
    sources: OneOrMore[Source] = []
    forbidden_sources: OneOrMore[Source] = []
    no_source: bool = False
    classification: OneOrMore[Category] = []
    action: OneOrMore[Literal["reply", "refund", "reship", "change_address", "compensate"]] = []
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


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which would drop an expectation, and aliases that explode."""

    def construct_document(self, node: yaml.Node) -> Any:
        waiting, count = [node], 1
        while waiting:
            each = waiting.pop()
            if isinstance(each, yaml.ScalarNode):
                continue
            inner = each.value
            if isinstance(each, yaml.MappingNode):
                keys = Counter(k.value for k, _value in inner if isinstance(k, yaml.ScalarNode))
                if twice := [key for key in keys if keys[key] > 1]:
                    raise ValueError(f"line {each.start_mark.line + 1}: {twice[0]} is given twice")
                inner = [part for pair in inner for part in pair]
            waiting += inner
            if (count := count + len(inner)) > MOST_VALUES:
                raise ValueError(f"it expands to more than {MOST_VALUES:,} values")
        return super().construct_document(node)


def malformed(origin: object, field: str, problem: str) -> Invalid:
    place = f"{origin}: {field}" if field else origin
    return Invalid("MALFORMED_CASE", f"{place}: {problem}", field=field)


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            return load_yaml(stream.read(LARGEST_FILE + 1), origin=path)
    except OSError as error:
        raise malformed(path, "", str(error.strerror)) from None


def load_yaml(text: str | bytes, *, origin: object) -> Any:
    if len(text) > LARGEST_FILE:
        raise malformed(origin, "", _("It is over 2 MB. Split it."))
    try:
        return yaml.load(text, _Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise malformed(origin, "", " ".join(str(error).split())) from None


def parse(kind: type[T], data: Any, *, origin: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = first["msg"].partition(" or instance of ")[0]
        raise malformed(origin, ".".join(map(str, first["loc"])), problem) from None


def read_cases(path: Path) -> Iterator[tuple[str, EvalCase]]:
    """Each case of a file, with the words that name it in an error."""
    file = parse(_CaseFile, read_yaml(path), origin=path)
    shared = file.model_dump(exclude={"cases"}, exclude_defaults=True)
    for number, row in enumerate(file.cases, start=1):
        origin = f"{path}: case {row['id'] if isinstance(row.get('id'), str) else number}"
        yield origin, parse(EvalCase, shared | row, origin=origin)
