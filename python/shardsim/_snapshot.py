"""Digests of what objects hold, to tell whether one was changed in place. They need no `==` and no copy."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

_PICKLE_PROTOCOL = 4


class _Digests:
    def __init__(self, owner: object) -> None:
        # Each object is kept, so that its id is not used again.
        self._known: dict[int, tuple[bytes, object]] = {id(owner): (b"owner", owner)}

    def of(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, str):
            return repr(value).encode()
        if id(value) not in self._known:
            self._known[id(value)] = (b"cycle", value)
            parts = [type(value).__name__.encode(), *self._parts(value)]
            self._known[id(value)] = (hashlib.sha256(b"\0".join(parts)).digest(), value)
        return self._known[id(value)][0]

    def _parts(self, value: Any) -> list[bytes]:
        if type(value) is bytes:
            return [value]
        if type(value) in (list, tuple, dict):
            return [self.of(item) for item in (value.items() if type(value) is dict else value)]
        if type(value) in (set, frozenset):
            return sorted(self.of(item) for item in value)
        if isinstance(value, (type, FunctionType, ModuleType)):
            return [value.__name__.encode()]
        try:
            return [
                self.of(list(part) if isinstance(part, Iterator) else part)
                for part in value.__reduce_ex__(_PICKLE_PROTOCOL)
            ]
        except Exception:  # a file or a lock does not show what it holds
            return []


def snapshot(owner: object, values: Mapping[str, object]) -> dict[str, bytes]:
    """A value that leads back to `owner` is not followed there."""
    return {name: _Digests(owner).of(value) for name, value in values.items()}
