"""Python's values as the texts that scenarios and flags are written in."""

from __future__ import annotations

import datetime
import enum
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from .errors import InputError

# A quote or a backslash, and all that YAML forbids or reads as a line break.
_NEEDS_ESCAPE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]')
_SIMPLE_WORD = re.compile(r"[\w/][\w/%+-]*(\.[\w/%+-]+)*", re.ASCII)
_BARE_IN_FLAG = re.compile(r"[\w/.*][\w/.*%+:<>= -]*")
_MOST_DEPTH = 64


def plain(value: Any) -> Any:
    """A path as a text, and a number of numpy's as Python's own. Anything else as it is."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if type(value).__module__ == "numpy" and value.shape == ():
        if value.dtype.kind == "f":
            return float(str(value))  # 0.1 as a float32 means 0.1
        if value.dtype.kind in "mM":
            return value.astype(value.dtype.kind + "8[us]").item()
        return value.item()
    return value


def word(value: object) -> str:
    """A single value, without quotes."""
    value = plain(value)
    if isinstance(value, enum.Enum):
        return word(value.value)
    if isinstance(value, str):
        return value
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        number = float(value)
        return str(int(number)) if number.is_integer() and abs(number) < 2**63 else repr(number)
    if isinstance(value, datetime.timedelta):
        return word(value.total_seconds()) + "s"
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise InputError(f"a value of type {type(value).__name__} has no place in a scenario: {value!r:.80}")


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(plain(value), (str, bytes, Mapping, numbers.Number))


def to_yaml(value: Any, depth: int = 0) -> str:
    """On one line. A text is quoted unless it is a simple word, which shardsim leaves as text whatever it spells."""
    if depth > _MOST_DEPTH:
        raise InputError("a value holds itself, or is nested too deeply")
    if isinstance(value, Mapping):
        pairs = (f"{to_yaml(word(key))}: {to_yaml(item, depth + 1)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if is_list(value):
        items = [to_yaml(item, depth + 1) for item in value]
        return "[" + ", ".join(sorted(items) if isinstance(value, (set, frozenset)) else items) + "]"
    written = word(value)
    if not isinstance(plain(value), str) or (_SIMPLE_WORD.fullmatch(written) and written.lower() != "null"):
        return written
    return '"' + _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", written) + '"'


def to_flag_value(value: object) -> str:
    """As --set and --vary take it. A study's results show it as written, so a text has quotes only if it needs them."""
    is_bare = isinstance(value, str) and _BARE_IN_FLAG.fullmatch(value) and ".." not in value
    return word(value) if is_bare and word(value).strip().lower() != "null" else to_yaml(value)


def to_document(scenario: Mapping[str, object]) -> str:
    """A line for each key, and for each entry of a list, so that the line in a message means something."""
    lines = []
    for key, value in scenario.items():
        entries = list(value) if isinstance(value, (list, tuple)) else []
        lines.append(f"{to_yaml(word(key))}:" + ("" if entries else f" {to_yaml(value)}"))
        lines.extend(f"  - {to_yaml(entry)}" for entry in entries)
    return "\n".join(lines) + "\n"
