"""Reading YAML that people wrote, within limits, with errors that name the place."""

from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import yaml
from django.utils.translation import gettext as _
from pydantic import (
    TypeAdapter,
    ValidationError,
)

from core.errors import Invalid

MAX_YAML_BYTES = 2 * 2**20
MAX_VALUES = 200_000
T = TypeVar("T")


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
            if (count := count + len(inner)) > MAX_VALUES:
                raise ValueError(f"it expands to more than {MAX_VALUES:,} values")
        return super().construct_document(node)


def malformed(origin: object, field: str, problem: str) -> Invalid:
    place = f"{origin}: {field}" if field else origin
    return Invalid("MALFORMED_CASE", f"{place}: {problem}", field=field)


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            return load_yaml(stream.read(MAX_YAML_BYTES + 1), origin=path)
    except OSError as error:
        raise malformed(path, "", str(error.strerror)) from None


def load_yaml(text: str | bytes, *, origin: object) -> Any:
    if len(text) > MAX_YAML_BYTES:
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
