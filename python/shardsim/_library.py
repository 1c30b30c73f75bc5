"""libshardsim, and the passing of texts and errors to and from it. cffi releases the GIL for each call."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from .errors import Error, InputError

# The build writes this module from the headers, and puts it and the library beside this file.
ffi: Any = importlib.import_module("._declarations", __package__).ffi
lib: Any = ffi.dlopen(str(Path(__file__).with_name("libshardsim.so")))


def c_text(value: str) -> bytes:
    """A path that is not UTF-8 keeps its bytes."""
    if "\0" in value:
        raise InputError(f"a text cannot hold a NUL: {value!r:.80}")
    return value.encode("utf-8", "surrogateescape")


def text(pointer: Any) -> str:
    return str(ffi.string(pointer), "utf-8", "surrogateescape")


def optional_text(pointer: Any) -> str | None:
    return text(pointer) if pointer else None


def checked(function: Any, *arguments: object) -> Any:
    """Calls a function whose last argument is where it puts an error, and raises that."""
    error = ffi.new("ShardsimError **")
    answer = function(*arguments, error)
    if answer:
        return answer
    kind = InputError if lib.shardsim_error_status(error[0]) == lib.SHARDSIM_STATUS_BAD_INPUT else Error
    message = text(lib.shardsim_error_message(error[0]))
    lib.shardsim_error_free(error[0])
    raise kind(message)


def items_at(function: Any, *arguments: object) -> list[Any]:
    """All that a function gives whose last argument is an index, and which gives NULL past the last."""
    items: list[Any] = []
    while item := function(*arguments, len(items)):
        items.append(item)
    return items
