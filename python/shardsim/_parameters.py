"""A policy's parameters, which are the arguments of its constructor, and the making of a fresh policy from them."""

from __future__ import annotations

import copy
import inspect
import math
import types
import typing
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._snapshot import snapshot
from ._values import plain, word
from .errors import InputError
from .policy import Policy, Unit, attributes_of

_LARGEST_COUNT = 2**31 - 1


class Parameter(NamedTuple):
    unit: Unit
    given: object
    written: str
    prefers_int: bool

    def value(self, written: str, number: float) -> object:
        """Of a run. The library's number is rounded, so the constructor's own value stands where nothing changed it."""
        if written == self.written and (self.unit == Unit.TEXT or not isinstance(self.given, str)):
            return self.given
        if self.unit == Unit.TEXT:
            return written
        if self.unit == Unit.FLAG:
            return bool(number)
        if self.prefers_int and written.removeprefix("-").isdecimal():
            return int(written)
        return int(number) if self.prefers_int and number.is_integer() else number


def _hints(constructor: Any, kind: type) -> dict[str, Any]:
    """One at a time, as a hint may name what only a type checker imports."""
    hints = {}
    for name, hint in getattr(constructor, "__annotations__", {}).items():
        holder = type("Holder", (), {"__annotations__": {name: hint}, "__module__": kind.__module__})
        try:
            hints.update(typing.get_type_hints(holder, include_extras=True))
        except (NameError, AttributeError, TypeError):
            continue
    return hints


def _without_none(hint: Any) -> Any:
    if typing.get_origin(hint) not in (typing.Union, types.UnionType):
        return hint
    others = [choice for choice in typing.get_args(hint) if choice is not types.NoneType]
    return others[0] if len(others) == 1 else hint


def _parameter(value: object, hint: Any) -> Parameter | None:
    """None for a value that the results cannot hold."""
    marked = [mark for mark in getattr(hint, "__metadata__", ()) if isinstance(mark, Unit)]
    if type(value) not in (bool, int, float, str) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if marked:
        unit = marked[0]
    elif isinstance(value, (bool, str)):
        unit = Unit.TEXT if isinstance(value, str) else Unit.FLAG
    else:
        unit = Unit.COUNT if hint is int and isinstance(value, int) and 0 <= value <= _LARGEST_COUNT else Unit.NUMBER
    prefers_int = unit == Unit.COUNT or (isinstance(value, int) and hint is not float and not marked)
    return Parameter(unit, value, word(value), prefers_int)


class Recipe:
    """How to make the policy again, with other values of its parameters."""

    def __init__(self, policy: Policy) -> None:
        self.kind = type(policy)
        making = policy._making
        for name, value in attributes_of(policy).items():
            if name != "_making" and making.attributes.get(name, making) is not value:
                raise InputError(
                    f'{self.kind.__name__}: "{name}" was set after the policy was made, but each run makes the policy '
                    "again; pass the value to the constructor"
                )
        constructor = self.kind.__init__
        self._signature = inspect.signature(constructor)
        bound = self._signature.bind(policy, *making.positional, **making.named)
        bound.apply_defaults()
        self.arguments: dict[str, Any] = {}
        for name, value in list(bound.arguments.items())[1:]:
            is_rest = self._signature.parameters[name].kind == inspect.Parameter.VAR_KEYWORD
            self.arguments.update(value if is_rest else {name: value})
        hints = _hints(constructor, self.kind)
        found = {
            name: _parameter(plain(value), _without_none(hints.get(name))) for name, value in self.arguments.items()
        }
        self.parameters = {name: parameter for name, parameter in found.items() if parameter}
        self._check_changes_in_place(policy)

    def _check_changes_in_place(self, policy: Policy) -> None:
        """Such a change reaches the runs only if the constructor keeps its argument as it is."""
        making = policy._making
        attributes = {name: value for name, value in attributes_of(policy).items() if name != "_making"}
        contents = snapshot(policy, attributes)
        changed = [name for name, was in making.contents.items() if contents.get(name) != was]
        arguments = snapshot(policy, {"positional": making.positional, "named": making.named})
        doubted = changed if arguments == making.argument_contents else list(making.contents)
        if not doubted:
            return
        in_a_run, in_another = (snapshot(fresh, attributes_of(fresh)) for fresh in (self.make({}), self.make({})))
        for name in doubted:
            is_by_chance = name not in changed and in_a_run.get(name) != in_another.get(name)
            if in_a_run.get(name) != contents.get(name) and not is_by_chance:
                what = f'"{name}"' if name in changed else f'an argument that "{name}" comes from'
                raise InputError(
                    f"{self.kind.__name__}: {what} was changed after the policy was made, but each run makes the "
                    "policy again; pass the finished value to the constructor"
                )

    def _fresh(self, name: str, value: object) -> object:
        """A default that is no container may be a marker that is known by its identity, as a dataclass's are."""
        is_default = name in self._signature.parameters and value is self._signature.parameters[name].default
        return value if is_default and not isinstance(value, (list, dict, set)) else copy.deepcopy(value)

    def make(self, values: Mapping[str, object]) -> Policy:
        named: dict[str, Any] = {
            name: values[name] if name in values else self._fresh(name, it) for name, it in self.arguments.items()
        }
        positional: list[Any] = []
        for name, parameter in list(self._signature.parameters.items())[1:]:
            if parameter.kind == parameter.VAR_POSITIONAL:
                positional.extend(named.pop(name))
            elif parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
                positional.append(named.pop(name))
        policy: Policy = type.__call__(self.kind, *positional, **named)  # a run's own policy needs no snapshots
        return policy
