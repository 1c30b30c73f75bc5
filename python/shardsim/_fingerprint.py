"""A digest of a policy's code and arguments, so that a study never resumes from the runs of another policy.

It reads the loaded code as well as the source, because a class in a notebook has no source, and a file may have been
edited since it was imported. It follows the names that the code uses, to the helpers and constants of its module.
"""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import io
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .policy import Policy

# What Python puts into a class by itself, and what differs from one process to the next.
_BOOKKEEPING = {"__dict__", "__weakref__", "_abc_impl", "__dataclass_fields__", "__dataclass_params__"}
_BOOKKEEPING |= {"__annotations__", "__annotate_func__", "__firstlineno__", "__slotnames__"}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class _Pickler(pickle.Pickler):
    """A pickle has only the names of functions and classes, so they are collected for a closer look."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.named: list[object] = []

    def persistent_id(self, value: Any) -> int | None:
        if not isinstance(value, (FunctionType, type, ModuleType)):
            return None
        self.named.append(value)
        return len(self.named)


class _Walk:
    def __init__(self, homes: set[str]) -> None:
        self.homes = homes
        self.hash = hashlib.sha256()
        self.seen: dict[int, tuple[int, object]] = {}  # the object is kept, so that its id is not used again

    def add(self, value: Any) -> None:
        if value is None or isinstance(value, (bool, int, float, str, bytes)):
            self.hash.update(repr(value).encode() + b"\0")
        elif isinstance(value, (tuple, frozenset)):
            self.add(len(value))
            for item in value if isinstance(value, tuple) else sorted(value, key=repr):
                self.add(item)
        elif id(value) not in self.seen:
            self.seen[id(value)] = (len(self.seen), value)
            self.add(type(value).__name__)
            self._add_object(value)
        else:
            self.add(self.seen[id(value)][0])

    def _add_object(self, value: Any) -> None:
        if isinstance(value, (list, set)):
            self.add(tuple(value) if isinstance(value, list) else frozenset(value))
        elif isinstance(value, Mapping):
            self.add(tuple(value.items()))
        elif isinstance(value, ModuleType):
            self._add_module(value)
        elif isinstance(value, CodeType):
            self.add((value.co_code, value.co_consts, value.co_names))
        elif isinstance(value, (staticmethod, classmethod)):
            self.add(value.__func__)
        elif isinstance(value, property):
            self.add((value.fget, value.fset))
        elif isinstance(value, (FunctionType, type)) and self._is_known_by_name(value):
            self.add((value.__qualname__, sys.modules.get(value.__module__)))
        elif isinstance(value, FunctionType):
            self._add_function(value)
        elif isinstance(value, type):
            self._add_class(value)
        else:
            self.add((type(value), getattr(value, "__wrapped__", None), self._pickled(value)))

    def _is_known_by_name(self, value: FunctionType | type) -> bool:
        """A name and a file do not tell lambdas or closures apart, and a notebook has no file."""
        module = sys.modules.get(value.__module__)
        if value.__module__ in self.homes or value.__module__ == "__main__":
            return False
        if isinstance(value, type):
            return module is not None and "<" not in value.__qualname__
        found: object = module
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        return getattr(found, "__func__", found) is value

    def _add_module(self, module: ModuleType) -> None:
        self.add(module.__name__)
        with contextlib.suppress(OSError):
            self.add(Path(getattr(module, "__file__", None) or "").read_bytes())

    def _add_function(self, function: FunctionType) -> None:
        self.add((function.__code__, function.__defaults__, function.__kwdefaults__))
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):
                self.add(cell.cell_contents)
        for name in _names_in(function.__code__):
            if name in function.__globals__:
                self.add(function.__globals__[name])

    def _add_class(self, kind: type) -> None:
        with contextlib.suppress(OSError, TypeError):
            self.add(inspect.getsource(kind))
        self.add((kind.__qualname__, kind.__bases__))
        self.add({name: member for name, member in vars(kind).items() if name not in _BOOKKEEPING})

    @staticmethod
    def _pickled(value: object) -> object:
        file = io.BytesIO()
        pickler = _Pickler(file)
        try:
            pickler.dump(value)
        except Exception:  # nothing can tell whether it has changed, so it counts as changed
            return os.urandom(16)
        return file.getvalue(), tuple(pickler.named)


def fingerprint(kind: type[Policy], arguments: Mapping[str, object]) -> str:
    walk = _Walk({base.__module__ for base in kind.__mro__ if issubclass(base, Policy) and base is not Policy})
    walk.add((kind, arguments))
    return walk.hash.hexdigest()
