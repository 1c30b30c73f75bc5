import gc
import html.parser
import importlib
import io
import weakref
from pathlib import Path
from typing import Any

import numpy
import pandas
import pytest
from conftest import Program

import shardsim


def test_each_table_is_that_of_export(loss: dict[str, Any], program: Program) -> None:
    result = shardsim.run(loss)
    result.save("out", report=False)
    assert {"moves", "nodes", "cluster", "placement", "events"} <= set(result.tables)
    for name in result.tables:
        exported = pandas.read_csv(io.StringIO(program("export", "out", "--table", name).stdout))
        frame = pandas.DataFrame(result.table(name)).fillna(numpy.nan)
        pandas.testing.assert_frame_equal(frame, exported, check_dtype=False, check_index_type=False)


def test_a_column_borrows_the_results_memory_and_keeps_it(loss: dict[str, Any]) -> None:
    result = shardsim.run(loss)
    column, handle = result.table("moves")["bytes"][1:], weakref.ref(result._handle)
    assert numpy.shares_memory(column, result.table("moves")["bytes"])
    with pytest.raises(ValueError, match="read-only"):
        column[0] = 1
    del result
    gc.collect()
    assert handle() is not None
    del column
    assert handle() is None


def test_a_table_may_be_empty_but_not_unknown(loss: dict[str, Any]) -> None:
    result = shardsim.run(loss | {"events": []})
    assert pandas.DataFrame(result.table("moves")).shape == (0, 9)
    with pytest.raises(shardsim.InputError, match="moves"):
        result.table("mvoes")


@pytest.mark.parametrize(("command", "table"), [("run", "moves"), ("sweep", "runs")])
def test_saved_results_open(loss: dict[str, Any], command: str, table: str) -> None:
    result = shardsim.execute(command, loss)
    result.save(Path("out"), report=False)
    opened = shardsim.open("out")
    assert opened.summary == result.summary
    pandas.testing.assert_frame_equal(pandas.DataFrame(opened.table(table)), pandas.DataFrame(result.table(table)))
    with pytest.raises(shardsim.InputError, match="absent"):
        shardsim.open("absent")


def test_a_notebook_gets_one_sandboxed_frame(loss: dict[str, Any]) -> None:
    tags = []

    class Parser(html.parser.HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            tags.append((tag, dict(attrs)))

    result = shardsim.run(loss | {"description": '"></iframe><b>bold</b> &lt;'})
    Parser().feed(result._repr_html_())
    ((tag, attributes),) = tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert attributes["srcdoc"] == result.file("report.html").decode()
    assert b"&lt;b&gt;bold" in result.file("report.html")


def test_a_file_that_h5py_holds_opens(loss: dict[str, Any]) -> None:
    result = shardsim.run(loss, output="out", no_report=True)
    with importlib.import_module("h5py").File("out/results.h5") as file:
        assert shardsim.open("out").summary == result.summary
        assert len(file["nodes/name"]) == 6
