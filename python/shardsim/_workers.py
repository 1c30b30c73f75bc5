"""The forked processes of a study in which Python runs, and the way back for their exceptions."""

from __future__ import annotations

import contextlib
import fcntl
import gc
import os
import pickle
import signal
import sys
import traceback
import weakref
from types import TracebackType
from typing import Any

from ._library import ffi, lib
from .errors import Error, PolicyError


def headline(exception: BaseException) -> str:
    line = traceback.format_exception_only(type(exception), exception)[0].splitlines()[0]
    return line.replace("\0", "").encode("utf-8", "replace").decode()


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


class Workers:
    def __init__(self, request: Any) -> None:
        self.exception: BaseException | None = None  # raised while forking
        self._home = os.getpid()
        self._child = -1
        self._file = os.memfd_create("shardsim-exceptions")
        weakref.finalize(self, os.close, self._file)
        fcntl.fcntl(self._file, fcntl.F_SETFL, os.O_APPEND)
        self._on_fork = ffi.callback("ShardsimForkFunction", self._fork, onerror=self._keep_exception)
        lib.shardsim_request_on_fork(request, self._on_fork, ffi.NULL)

    @property
    def is_inside(self) -> bool:
        return os.getpid() != self._home

    def _fork(self, _context: Any) -> int:
        """After a plain fork, the GIL could belong to a thread that the worker does not have."""
        flush()
        self._child = os.fork()
        if self._child == 0:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears of it, and ends its workers
            gc.freeze()  # so that none of the parent's objects is finalised here
        child, self._child = self._child, -1
        return child

    def _keep_exception(self, _kind: object, exception: BaseException, _where: TracebackType) -> int:
        """Ctrl-C may come before the fork or after it, and the library must learn which process it is in."""
        self.exception = self.exception or exception
        child, self._child = self._child, -1
        return 0 if self.is_inside else child

    def send(self, exception: BaseException) -> None:
        pickled = b""
        with contextlib.suppress(Exception):
            pickled = pickle.dumps(exception)
        os.write(
            self._file, pickle.dumps((headline(exception), "".join(traceback.format_exception(exception)), pickled))
        )

    def receive(self, failure: Error) -> BaseException | None:
        """Several workers may have failed. Gives the exception that the library tells of, or else the first."""
        found = []
        with open(self._file, "rb", closefd=False) as file, contextlib.suppress(EOFError, pickle.UnpicklingError):
            file.seek(0)
            while True:
                found.append(pickle.load(file))
        if not found:
            return None
        line, trace, pickled = next((entry for entry in found if entry[0] in str(failure)), found[0])
        exception: BaseException = PolicyError(line)
        with contextlib.suppress(Exception):
            exception = pickle.loads(pickled)
        exception.add_note(f"In a worker process:\n{trace.rstrip()}")
        return exception
