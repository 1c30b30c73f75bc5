"""A scenario that is read and checked once, for many runs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ._execution import Execution
from ._library import c_text, lib, text
from ._values import to_document
from .errors import InputError
from .result import StrPath

# A dict is read as if it were this file, so the files that it names are found from the working folder.
_PATH_OF_DICT = b"scenario"


class Scenario:
    """What `load` gives. It never changes, so threads may share it."""

    def __init__(self, handle: Any, notes: list[str]) -> None:
        self._handle = handle
        self.notes = notes

    @property
    def name(self) -> str:
        return text(lib.shardsim_scenario_name(self._handle))

    @property
    def yaml(self) -> str:
        """A file that stands alone, with the scenario's includes and changes in it."""
        return text(lib.shardsim_scenario_yaml(self._handle))

    def __repr__(self) -> str:
        return f"<shardsim.Scenario {self.name}>"


ScenarioLike = StrPath | Mapping[str, Any] | Scenario


def add_operand(request: Any, operand: ScenarioLike) -> None:
    if isinstance(operand, Scenario):
        lib.shardsim_request_set_scenario(request, operand._handle)
    elif isinstance(operand, (str, os.PathLike)):
        lib.shardsim_request_add_operand(request, c_text(os.fsdecode(operand)))
    elif isinstance(operand, Mapping):
        lib.shardsim_request_set_scenario_text(request, c_text(to_document(operand)), _PATH_OF_DICT)
    else:
        raise InputError(f"give a path, a dict or a Scenario, not a value of type {type(operand).__name__}")


def load(scenario: ScenarioLike, *, set: Mapping[str, Any] | None = None) -> Scenario:
    """Reads and checks a YAML file, or a dict in the shape of one. `set` changes it as --set does."""
    execution = Execution("run", {"set": set})
    add_operand(execution.request, scenario)
    return Scenario(execution.carry_out(lib.shardsim_scenario_load, lib.shardsim_scenario_free), execution.notes)
