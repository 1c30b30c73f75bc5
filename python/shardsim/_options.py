"""Keyword arguments as the command line's flags. The library says which flags a command has."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping
from typing import Any

from ._library import c_text, checked, ffi, items_at, lib, text
from ._values import is_list, to_flag_value, word
from .errors import InputError


@functools.cache
def _kinds(command: str) -> dict[str, int]:
    (found,) = (it for it in items_at(lib.shardsim_command_at) if text(it.name) == command)
    return {text(option.name): option.kind for option in items_at(lib.shardsim_option_at, found)}


def _span(values: range) -> str:
    return f"{values[0]}..{values[-1]}" + (f":{values.step}" if values.step != 1 else "")


def _choices(values: Any) -> str:
    """A text is taken as the command line takes it, so that it can be a range with units."""
    if isinstance(values, range) and values and values.step > 0:
        return _span(values)
    if is_list(values):
        return ",".join(to_flag_value(value) for value in values)
    return values if isinstance(values, str) else to_flag_value(values)


def _seeds(values: Any) -> str:
    seeds = values if isinstance(values, range) else [operator.index(seed) for seed in values]
    span = range(seeds[0], seeds[-1] + 1) if seeds else None
    if not span or seeds != (span if isinstance(values, range) else list(span[: len(seeds) + 1])):
        raise InputError(f"seeds: give a count, or seeds that follow one another, not {values!r:.80}")
    return _span(span)


def _written(name: str, kind: int, value: Any) -> list[str]:
    if isinstance(value, (str, int)):
        return [word(value)]
    if isinstance(value, Mapping):
        write = to_flag_value if name == "set" else _choices
        if len(value) > 1 and kind == lib.SHARDSIM_OPTION_TEXT:
            raise InputError(f"{name}: give one key, not {len(value)}")
        return [f"{key}={write(item)}" for key, item in value.items()]
    if not is_list(value):
        return [word(value)]
    if name == "seeds":
        return [_seeds(value)]
    words = [word(item) for item in value]
    return words if kind == lib.SHARDSIM_OPTION_LIST else [",".join(words)]


def add_options(request: Any, command: str, options: Mapping[str, object]) -> None:
    kinds = _kinds(command)
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        kind = kinds.get(name)
        if kind is None:  # the library has the words for it
            values = [ffi.NULL]
        elif value is None:
            continue
        elif kind != lib.SHARDSIM_OPTION_SWITCH:
            values = [c_text(written) for written in _written(name, kind, value)]
        elif value in (True, False):
            values = [ffi.NULL] if value else []
        else:
            raise InputError(f"{keyword}: give True or False, not {value!r:.80}")
        for written in values:
            checked(lib.shardsim_request_add_option, request, c_text(name), written)
