"""Brings a policy's exception from a forked worker to the process that called the study."""

from __future__ import annotations

import contextlib
import fcntl
import os
import pickle
import traceback
import weakref

from .errors import Error, PolicyError


def headline(exception: BaseException) -> str:
    line = traceback.format_exception_only(type(exception), exception)[0].splitlines()[0]
    return line.replace("\0", "").encode("utf-8", "replace").decode()


class WorkerExceptions:
    """A file in memory, which the workers inherit."""

    def __init__(self) -> None:
        self._file = os.memfd_create("shardsim-exceptions")
        weakref.finalize(self, os.close, self._file)
        fcntl.fcntl(self._file, fcntl.F_SETFL, os.O_APPEND)

    def add(self, exception: BaseException) -> None:
        pickled = b""
        with contextlib.suppress(Exception):
            pickled = pickle.dumps(exception)
        os.write(
            self._file, pickle.dumps((headline(exception), "".join(traceback.format_exception(exception)), pickled))
        )

    def find(self, failure: Error) -> BaseException | None:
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
