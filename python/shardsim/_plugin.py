"""A Policy as the plug-in of policy.h, in this process and in a study's forked workers."""

from __future__ import annotations

import contextlib
import gc
import operator
import os
import signal
import sys
from types import TracebackType
from typing import Any

from ._fingerprint import fingerprint
from ._library import c_text, ffi, lib, text
from ._parameters import Recipe
from ._worker_exceptions import WorkerExceptions, headline
from .errors import Error, InputError
from .policy import Policy, Unit
from .simulation import Event, EventKind, Question, Simulation, Weighing, id_from_c, id_to_c

_OPTIONAL_HOOKS = ("on_event", "place", "finish", "can_allocate", "can_remain", "weight")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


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


class Plugin:
    """Owns all that the library is handed. The `state` of a run is its `sim`."""

    def __init__(self, policy: Policy, request: Any, *, has_workers: bool) -> None:
        self._recipe = Recipe(policy)
        self._kept: list[Any] = []
        self._runs: dict[Any, _Run] = {}
        self._exception: BaseException | None = None
        self._home = os.getpid()
        self._child = -1
        self._of_workers = WorkerExceptions() if has_workers else None
        identity = fingerprint(self._recipe.kind, self._recipe.arguments) if has_workers else ""
        lib.shardsim_request_set_policy(request, self._describe(), c_text(identity))
        if has_workers:
            fork = ffi.callback("ShardsimForkFunction", self._fork, onerror=self._keep_forks_exception)
            lib.shardsim_request_on_fork(request, self._keep(fork), ffi.NULL)

    @property
    def is_interrupted(self) -> bool:
        return self._exception is not None and not isinstance(self._exception, Exception)

    def exception(self, failure: Error | None) -> BaseException | None:
        """What the policy raised, with the library's words for where in the run that was."""
        exception = self._exception or (self._of_workers.find(failure) if self._of_workers and failure else None)
        if isinstance(exception, Exception) and failure:
            exception.add_note(str(failure))
        return exception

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
        if self._exception is None:
            self._exception = exception.with_traceback(where.tb_next or where)
            if self._of_workers and os.getpid() != self._home:
                self._of_workers.add(exception)
        if where.tb_frame.f_code.co_name != "_destroy":
            sim = where.tb_frame.f_locals["sim"]
            sim.fail(sim, c_text(headline(exception)))

    def _living(self, sim: Any) -> _Run:
        if self._exception:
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
        if os.getpid() != self._home:  # a worker ends without Python's knowing
            _flush()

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

    def _fork(self, _context: Any) -> int:
        """After a plain fork, the GIL could belong to a thread that the worker does not have."""
        self._child = -1
        _flush()
        self._child = os.fork()
        if self._child == 0:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears of it, and ends its workers
            gc.freeze()  # so that none of the parent's objects is finalised here
        return self._child

    def _keep_forks_exception(self, _kind: object, exception: BaseException, _where: TracebackType) -> int:
        self._exception = self._exception or exception
        return self._child if os.getpid() == self._home else 0
