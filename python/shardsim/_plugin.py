"""A Policy as the plug-in of policy.h, in this process or in a study's forked workers."""

from __future__ import annotations

import inspect
import operator
from types import TracebackType
from typing import Any

from ._fingerprint import fingerprint
from ._library import c_text, ffi, lib, text
from ._parameters import Recipe
from ._workers import Workers, flush, headline
from .errors import Error, InputError
from .policy import Policy, Unit
from .simulation import Event, EventKind, Question, Simulation, Weighing, id_from_c, id_to_c

_OPTIONAL_HOOKS = ("on_event", "place", "finish", "can_allocate", "can_remain", "weight")


class _Run:
    def __init__(self, sim: Any, policy: Policy) -> None:
        self.sim = Simulation(sim)
        self.policy = policy
        self.reason = ffi.NULL  # kept until the library has copied it

    def answer(self, hook: str, reason: object) -> Any:
        if reason is None:
            return ffi.NULL
        if not isinstance(reason, str):
            raise TypeError(f"{hook} must return None for yes, or a text with the reason for no, not {reason!r:.80}")
        self.reason = ffi.new("char[]", c_text(reason))
        return self.reason


def _question(it: Any) -> Question:
    others = tuple(it.others[nth] for nth in range(it.other_count))
    return Question(it.shard, it.node, id_from_c(getattr(it, "from")), others, it.primary)


def _check_hooks(policy: Policy) -> None:
    """Refuses a method whose body would never run."""
    kind = type(policy)
    for hook in ("create", *_OPTIONAL_HOOKS):
        method, name = getattr(kind, hook), f"{kind.__name__}.{hook}"
        if inspect.iscoroutinefunction(method) or inspect.isasyncgenfunction(method):
            raise InputError(f"{name} cannot be async")
        if hook != "place" and inspect.isgeneratorfunction(method):
            raise InputError(f"{name} cannot yield; to wait, set a timer")
        if hook != "create" and hook in vars(policy) and method is getattr(Policy, hook):
            raise InputError(f"{name} is set on the object, but must be a method of its class")


class Plugin:
    """Owns all that the library is handed. The `state` of a run is its `sim`."""

    def __init__(self, policy: Policy, workers: Workers | None) -> None:
        """Only a study has workers, and a journal that needs the identity."""
        _check_hooks(policy)
        self._recipe = Recipe(policy)
        self._kept: list[Any] = []
        self._runs: dict[Any, _Run] = {}
        self._workers = workers
        self.exception: BaseException | None = None
        self.identity = c_text(fingerprint(self._recipe.kind, self._recipe.arguments) if workers else "")
        self.calls = self._describe()

    def _keep(self, memory: Any) -> Any:
        self._kept.append(memory)
        return memory

    def _text(self, value: str) -> Any:
        return self._keep(ffi.new("char[]", c_text(value)))

    def _describe(self) -> Any:
        kind = self._recipe.kind
        parameters = [
            (self._text(name.lower()), it.unit, self._text(it.written)) for name, it in self._recipe.parameters.items()
        ]
        figures = [(self._text(name), Unit(unit)) for name, unit in kind.figures.items()]
        plugin = self._keep(ffi.new("ShardsimPlugin *"))
        plugin.version, plugin.size = lib.SHARDSIM_PLUGIN_VERSION, ffi.sizeof("ShardsimPlugin")
        plugin.name = self._text(kind.__name__)
        plugin.parameters = self._keep(ffi.new("ShardsimParameter[]", [*parameters, ()]))
        plugin.figures = self._keep(ffi.new("ShardsimFigure[]", [*figures, ()]))
        hooks = [hook for hook in _OPTIONAL_HOOKS if getattr(kind, hook) is not getattr(Policy, hook)]
        if hooks in (["place"], ["place", "finish"]):
            hooks.append("on_event")
        for hook in ("create", "destroy", *hooks):
            signature = ffi.typeof(getattr(plugin, hook))
            callback = ffi.callback(signature, getattr(self, f"_{hook}"), onerror=self._keep_exception)
            setattr(plugin, hook, self._keep(callback))
        return plugin

    def _keep_exception(self, _kind: object, exception: BaseException, where: TracebackType) -> None:
        """An exception cannot pass through C, so it ends the run, and is raised again afterwards."""
        if self.exception is None:
            self.exception = exception.with_traceback(where.tb_next or where)
            if self._workers and self._workers.is_inside:
                self._workers.send(exception)
        if where.tb_frame.f_code.co_name != "_destroy":
            sim = where.tb_frame.f_locals["sim"]
            sim.fail(sim, c_text(headline(exception)))

    def _living(self, sim: Any) -> _Run:
        if self.exception:
            raise Error("the policy is not called again after its exception")
        return self._runs[sim]

    def _create(self, sim: Any) -> Any:
        values = {}
        for name, parameter in self._recipe.parameters.items():
            key = c_text(name.lower())
            values[name] = parameter.value(text(sim.parameter_text(sim, key)), sim.parameter(sim, key))
        run = self._runs[sim] = _Run(sim, self._recipe.make(values))
        try:
            run.policy.create(run.sim)
        except BaseException:
            run.sim._handle = None  # the run has no `state`, so _destroy cannot do this
            raise
        return sim

    def _destroy(self, sim: Any) -> None:
        if run := self._runs.pop(ffi.cast("Shardsim *", sim), None):
            run.sim._handle = None
        if self._workers and self._workers.is_inside:  # a worker ends without Python's knowing
            flush()

    def _on_event(self, sim: Any, _state: Any, it: Any) -> None:
        run = self._living(sim)
        event = Event(EventKind(it.kind), id_from_c(it.node), id_from_c(it.data), id_from_c(it.shard), it.tag)
        run.policy.on_event(run.sim, event)

    def _place(self, sim: Any, _state: Any, shard: int, into: Any, count: int) -> None:
        run = self._living(sim)
        nodes = list(run.policy.place(run.sim, shard, count))
        if len(nodes) != count:
            raise InputError(f"place gave {len(nodes)} nodes for shard {shard}, which has {count} copies")
        into[0:count] = [operator.index(id_to_c(node)) for node in nodes]

    def _finish(self, sim: Any, _state: Any) -> None:
        run = self._living(sim)
        run.policy.finish(run.sim)

    def _can_allocate(self, sim: Any, _state: Any, question: Any) -> Any:
        run = self._living(sim)
        return run.answer("can_allocate", run.policy.can_allocate(run.sim, _question(question)))

    def _can_remain(self, sim: Any, _state: Any, question: Any) -> Any:
        run = self._living(sim)
        return run.answer("can_remain", run.policy.can_remain(run.sim, _question(question)))

    def _weight(self, sim: Any, _state: Any, it: Any) -> float:
        run = self._living(sim)
        weighing = Weighing(it.stock_weight, text(it.data_name), it.node, id_from_c(it.data), it.copies, it.data_copies)
        return float(run.policy.weight(run.sim, weighing))
