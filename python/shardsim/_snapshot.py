"""Digests of what objects hold, to tell whether one was changed in place. They need no `==` and no copy."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

_PICKLE_PROTOCOL = 4


def _contents(value: Any) -> list[Any]:
    if type(value) in (list, tuple, set, frozenset):
        return list(value)
    if type(value) is dict:
        return list(value.items())
    if isinstance(value, (type, FunctionType, ModuleType)):
        return [value.__name__]
    try:
        return [list(part) if isinstance(part, Iterator) else part for part in value.__reduce_ex__(_PICKLE_PROTOCOL)]
    except Exception:  # a file or a lock does not show what it holds
        return []


class _Opened:
    """An object whose contents are being digested."""

    def __init__(self, value: object) -> None:
        self.value = value
        self.contents = _contents(value)
        self.parts: list[bytes] = []

    def digest(self) -> bytes:
        parts = sorted(self.parts) if type(self.value) in (set, frozenset) else self.parts
        return hashlib.sha256(b"\0".join([type(self.value).__name__.encode(), *parts])).digest()


def _digest(owner: object, value: object) -> bytes:
    """It keeps its own stack, since a ring or a graph may lead deeper than Python's."""
    # Each object is kept, so that its id is not used again.
    known: dict[int, tuple[bytes, object]] = {id(owner): (b"owner", owner)}
    root = _Opened([value])
    stack = [root]
    while not root.parts:
        top = stack[-1]
        if len(top.parts) == len(top.contents):
            known[id(top.value)] = (stack.pop().digest(), top.value)
            continue
        item = top.contents[len(top.parts)]
        if item is None or type(item) in (bool, int, float, str):
            top.parts.append(repr(item).encode())
        elif type(item) is bytes:
            top.parts.append(hashlib.sha256(item).digest())
        elif id(item) in known:
            top.parts.append(known[id(item)][0])
        else:
            known[id(item)] = (b"cycle", item)
            stack.append(_Opened(item))
    return root.parts[0]


def snapshot(owner: object, values: Mapping[str, object]) -> dict[str, bytes]:
    """A value that leads back to `owner` is not followed there."""
    return {name: _digest(owner, value) for name, value in values.items()}
