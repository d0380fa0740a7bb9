"""Frozen dataclasses to JSON and back, for storage."""

import json
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

T = TypeVar("T")


def dump(value: object) -> str:
    return json.dumps(value, default=vars, ensure_ascii=False, separators=(",", ":"))


def load(kind: type[T], text: str) -> T:
    return cast(T, _adapter(cast(type, kind)).validate_json(text))


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
