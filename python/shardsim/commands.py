"""shardsim's commands as functions.

Each takes a scenario as a path, a dict or a Scenario, and every flag of its command as a keyword argument, with _ for
the dashes in its name. Nothing is saved unless `output` names a folder. An expect line that fails is no exception: see
Result.ok.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ._execution import Execution, Progress
from ._library import lib
from .policy import Policy
from .result import Result, StrPath
from .scenario import ScenarioLike, add_operand

Changes = Mapping[str, Any]
Choices = Mapping[str, Iterable[Any]] | str | Iterable[str]
Seeds = int | str | Iterable[int]


def execute(command: str, *operands: ScenarioLike, progress: Progress | None = None, **options: Any) -> Result:
    """Carries out any command, such as "explain". `progress` is called with the share that is done, and a text."""
    execution = Execution(command, options, progress)
    for operand in operands:
        add_operand(execution.request, operand)
    return Result(execution.carry_out(lib.shardsim_execute, lib.shardsim_result_free), execution.notes)


def run(
    scenario: ScenarioLike,
    *,
    seed: int | None = None,
    set: Changes | None = None,
    policy: Policy | StrPath | None = None,
    **options: Any,
) -> Result:
    """Simulates the scenario once."""
    return execute("run", scenario, seed=seed, set=set, policy=policy, **options)


def sweep(scenario: ScenarioLike, *, vary: Choices | None = None, seeds: Seeds | None = None, **options: Any) -> Result:
    """Runs every mix of the values in `vary` on each seed."""
    return execute("sweep", scenario, vary=vary, seeds=seeds, **options)


def plan(scenario: ScenarioLike, *, least: Choices, seeds: Seeds | None = None, **options: Any) -> Result:
    """Finds the least value of one key at which every expect line holds."""
    return execute("plan", scenario, least=least, seeds=seeds, **options)


def audit(
    scenario: ScenarioLike, *, each: str | Iterable[str] | None = None, seeds: Seeds | None = None, **options: Any
) -> Result:
    """Finds the worst failure, by losing each node, or each value of the labels in `each`, in turn."""
    return execute("audit", scenario, each=each, seeds=seeds, **options)


def tune(scenario: ScenarioLike, *, vary: Choices, seeds: Seeds | None = None, **options: Any) -> Result:
    """Finds the values in `vary` that make the figure `minimise` least, while every expect line holds."""
    return execute("tune", scenario, vary=vary, seeds=seeds, **options)


def advise(
    scenario: ScenarioLike, *, allow: str | Iterable[str] | None = None, seeds: Seeds | None = None, **options: Any
) -> Result:
    """Finds the smallest change that makes every expect line hold."""
    return execute("advise", scenario, allow=allow, seeds=seeds, **options)
