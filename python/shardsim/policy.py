"""The base class of policies that are written in Python."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Mapping, Sequence
from enum import IntEnum
from types import MemberDescriptorType
from typing import Annotated, Any, ClassVar, NamedTuple

from ._library import lib
from ._snapshot import snapshot
from .simulation import Event, Question, Simulation, Weighing


class Unit(IntEnum):
    """How a parameter is written and a figure is shown. A figure can be of any unit but the last two."""

    NUMBER = lib.SHARDSIM_NUMBER
    COUNT = lib.SHARDSIM_COUNT
    BYTES = lib.SHARDSIM_BYTES
    SECONDS = lib.SHARDSIM_SECONDS
    RATE = lib.SHARDSIM_RATE
    SHARE = lib.SHARDSIM_SHARE
    FLAG = lib.SHARDSIM_FLAG
    TEXT = lib.SHARDSIM_TEXT


# For the hints of parameters whose values may be written with a unit, such as 10gb.
Bytes = Annotated[float, Unit.BYTES]
Seconds = Annotated[float, Unit.SECONDS]
Rate = Annotated[float, Unit.RATE]
Share = Annotated[float, Unit.SHARE]


class Making(NamedTuple):
    """The call that made a policy, the attributes that it came out with, and snapshots of both."""

    positional: tuple[Any, ...]
    named: dict[str, Any]
    attributes: dict[str, Any]
    contents: dict[str, bytes]
    argument_contents: dict[str, bytes]


def attributes_of(policy: object) -> dict[str, Any]:
    """Those in slots too."""
    members = (member for kind in type(policy).__mro__ for member in vars(kind).values())
    slots = [member.__name__ for member in members if isinstance(member, MemberDescriptorType)]
    return {name: getattr(policy, name) for name in slots if hasattr(policy, name)} | vars(policy)


class _RemembersMaking(ABCMeta):
    def __call__(cls, /, *positional: Any, **named: Any) -> Any:
        policy = super().__call__(*positional, **named)
        attributes = attributes_of(policy)
        arguments = snapshot(policy, {"positional": positional, "named": named})
        making = Making(positional, named, attributes, snapshot(policy, attributes), arguments)
        # A frozen dataclass refuses a plain assignment.
        object.__setattr__(policy, "_making", making)
        return policy


class Policy(metaclass=_RemembersMaking):
    """Your own way of placing data.

    Override `on_event` for a whole policy, or any of `can_allocate`, `can_remain` and `weight` to change the allocator
    of Elasticsearch and OpenSearch. The constructor's arguments are the policy's parameters. Each run calls the
    constructor again, so keep state in `self`.
    """

    figures: ClassVar[Mapping[str, Unit]] = {}
    """What `Simulation.report` may set. The results have each as figures.NAME."""

    _making: Making

    def create(self, sim: Simulation) -> None:
        """Called first in each run, before any data is placed."""

    def place(self, sim: Simulation, shard: int, count: int) -> Sequence[int | None]:
        """For a whole policy: a shard's `count` different nodes at time 0, leader first. None is a missing copy."""
        raise NotImplementedError

    def on_event(self, sim: Simulation, event: Event) -> None:
        """A whole policy hears of one event at a time, after it has happened, and makes its requests here."""

    def can_allocate(self, sim: Simulation, question: Question) -> str | None:
        """None if the copy may go to the node, or the reason why not."""
        return None

    def can_remain(self, sim: Simulation, question: Question) -> str | None:
        """None if the copy may stay on the node, or the reason why not."""
        return None

    def weight(self, sim: Simulation, weighing: Weighing) -> float:
        """Copies go from heavy nodes to light ones. One more copy should add about 1."""
        return weighing.stock_weight

    def finish(self, sim: Simulation) -> None:
        """Called as the run ends, to report figures."""
