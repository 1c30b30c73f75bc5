"""One request to the library, with the callbacks through which it gives notes and can be interrupted."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from types import TracebackType
from typing import Any

from ._library import c_text, checked, ffi, lib, text
from ._options import add_options
from ._plugin import Plugin
from ._values import is_list, word
from ._workers import Workers
from .errors import Error, InputError, Note
from .policy import Policy

Progress = Callable[[float, str], object]


def _keep_exception(_kind: object, exception: BaseException, traceback: TracebackType) -> None:
    """An exception cannot pass through C. Ctrl-C raises one as a callback begins, where no `try` would catch it."""
    execution = ffi.from_handle(traceback.tb_frame.f_locals["context"])
    execution.exception = execution.exception or exception


def _hear_note(context: Any, _kind: Any, note: Any) -> None:
    ffi.from_handle(context).notes.append(text(note))


def _hear_progress(context: Any, progress: Any) -> bool:
    execution = ffi.from_handle(context)
    if execution.progress:
        execution.progress(progress.share, text(progress.detail) if progress.detail else "")
    return execution.exception is None and not (execution.workers and execution.workers.exception)


_on_note = ffi.callback("ShardsimNoteFunction", _hear_note, onerror=_keep_exception)
_on_progress = ffi.callback("ShardsimProgressFunction", _hear_progress, error=False, onerror=_keep_exception)


def _depth_of_caller() -> int:
    """The stacklevel, for this function's caller, of the first frame outside this package."""
    depth, frame = 1, sys._getframe(1)
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        depth, frame = depth + 1, frame.f_back
    return depth


class Execution:
    def __init__(self, command: str, options: Mapping[str, object], progress: Progress | None = None) -> None:
        self.request = ffi.gc(checked(lib.shardsim_request_new, c_text(command)), lib.shardsim_request_free)
        self.notes: list[str] = []
        self.progress = progress
        self.exception: BaseException | None = None
        self.workers: Workers | None = None
        self._command = command
        self._plugins: dict[str, Plugin] = {}
        options = dict(options)
        if isinstance(options.get("policy"), (Policy, type)):
            options["policy"] = self._name_of(options["policy"])
        vary = options.get("vary")
        if isinstance(vary, Mapping) and is_list(vary.get("policy")):
            options["vary"] = {**vary, "policy": ",".join(map(self._name_of, vary["policy"]))}
        add_options(self.request, command, options)

    def _name_of(self, policy: object) -> str:
        """A plug-in's path, or the name under which a policy in Python is offered to the library."""
        if isinstance(policy, type):
            raise InputError(f"policy: give an instance, as in {policy.__name__}()")
        if not isinstance(policy, Policy):
            return word(policy)
        if self._command != "run" and not self.workers:
            self.workers = Workers(self.request)
        name = type(policy).__name__
        if name in self._plugins or name == "stock":
            name += f"-{len(self._plugins) + 1}"
        plugin = self._plugins[name] = Plugin(policy, self.workers)
        lib.shardsim_request_offer_policy(self.request, c_text(name), plugin.calls, plugin.identity)
        return name

    def _policys_exception(self, failure: Error | None) -> BaseException | None:
        """With the library's words for where in the run it was raised."""
        exception = next((plugin.exception for plugin in self._plugins.values() if plugin.exception), None)
        if self.workers and not exception:
            exception = self.workers.exception or (self.workers.receive(failure) if failure else None)
        if isinstance(exception, Exception) and failure:
            exception.add_note(str(failure))
        return exception

    def carry_out(self, function: Any, free: Any) -> Any:
        """Gives the handle that the library's `function` makes of the request."""
        context = ffi.new_handle(self)
        lib.shardsim_request_on_note(self.request, _on_note, context)
        # Only the main thread hears of signals, so any other need not wait for the GIL.
        if self.progress or threading.current_thread() is threading.main_thread():
            lib.shardsim_request_on_progress(self.request, _on_progress, context)
        handle, failure = None, None
        try:
            handle = ffi.gc(checked(function, self.request), free)
        except Error as error:
            failure = error
        for note in self.notes:
            warnings.warn(note, Note, stacklevel=_depth_of_caller())
        if exception := self.exception or self._policys_exception(failure) or failure:
            raise exception
        return handle
