"""What a command came to."""

from __future__ import annotations

import functools
import html
import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._library import c_text, checked, ffi, items_at, lib, optional_text, text
from .errors import Error, InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

StrPath = str | os.PathLike[str]


class Result:
    """The results of a run or a study, in memory. All values are in bytes and seconds."""

    def __init__(self, handle: Any, notes: Iterable[str] = ()) -> None:
        self._handle = handle
        self.notes = list(notes)
        """What the command line would have printed as notes."""

    @property
    def command(self) -> str:
        """The command that made it, such as "run"."""
        return text(lib.shardsim_result_command(self._handle))

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """What the command prints with --json."""
        written = lib.shardsim_result_json(self._handle)
        if not written:
            raise InputError(f"{self.command} has no summary; its answer is the result's text")
        summary: dict[str, Any] = json.loads(text(written))
        return summary

    @property
    def text(self) -> str:
        """The verdict, or whatever else the command prints for a person to read."""
        return optional_text(lib.shardsim_result_text(self._handle)) or ""

    @property
    def ok(self) -> bool:
        """False if an expect line failed, or a search found nothing that serves: the program's exit status 1."""
        return bool(lib.shardsim_result_status(self._handle) == lib.SHARDSIM_STATUS_DONE)

    @property
    def failures(self) -> list[str]:
        """Why it is not `ok`."""
        return [text(line) for line in items_at(lib.shardsim_result_failure_at, self._handle)]

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return [text(name) for name in items_at(lib.shardsim_result_table_name_at, self._handle)]

    def table(self, name: str) -> dict[str, NDArray[Any]]:
        """A table of `shardsim export`, as columns by name. pandas.DataFrame takes it.

        A column of numbers is a read-only view of the library's memory, which it keeps alive. A null is NaN there, and
        None in a column of texts.
        """
        from ._columns import columns  # numpy takes longer to import than hundreds of small runs take

        return columns(checked(lib.shardsim_result_table, self._handle, c_text(name)), self._handle)

    def file(self, name: str) -> bytes:
        """A file of the output folder, made in memory: "report.html" or "charts/disk.svg", for example."""
        size = ffi.new("size_t *")
        return bytes(ffi.buffer(checked(lib.shardsim_result_file, self._handle, c_text(name), size), size[0]))

    def save(self, folder: StrPath, *, report: bool = True) -> None:
        """Writes the output folder, as the command line does."""
        checked(lib.shardsim_result_save, self._handle, c_text(os.fsdecode(folder)), report)

    def __str__(self) -> str:
        return self.text.rstrip("\n")

    def __repr__(self) -> str:
        first_line = self.text.partition("\n")[0]
        return f"<shardsim.Result of {self.command}: {first_line}>"

    def _repr_html_(self) -> str:
        """The report, in a frame with an origin of its own, so that neither it nor the notebook can touch the other."""
        try:
            page = self.file("report.html").decode("utf-8", "replace")
        except Error as error:
            return f"<pre>{html.escape(self.text)}</pre><p>There is no report: {html.escape(str(error))}</p>"
        return (
            '<iframe title="shardsim report" sandbox="allow-scripts" '
            f'style="width: 100%; height: 720px; border: 0; resize: vertical" srcdoc="{html.escape(page)}"></iframe>'
        )


def open(path: StrPath) -> Result:
    """Opens the saved results of a run, sweep, plan or tune: an output folder, or its results.h5."""
    return Result(ffi.gc(checked(lib.shardsim_result_open, c_text(os.fsdecode(path))), lib.shardsim_result_free))
