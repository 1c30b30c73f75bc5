"""The module gives what the command line gives."""

import json
import os
from pathlib import Path
from typing import Any

import numpy
import pytest
from conftest import Program

import shardsim

RATE = "indices.recovery.max_bytes_per_sec"


@pytest.mark.parametrize(
    ("command", "options", "flags"),
    [
        ("run", {"seed": 2, "set": {"nodes.n.count": 7}}, "--seed 2 --set nodes.n.count=7"),
        ("sweep", {"vary": {RATE: ["20mb", "80mb"]}, "seeds": range(3, 5)}, f"--vary {RATE}=20mb,80mb --seeds 3..4"),
        ("sweep", {"vary": {"nodes.n.count": numpy.arange(5, 7)}, "jobs": 2}, "--vary nodes.n.count=5,6"),
        ("plan", {"least": {"nodes.n.count": range(3, 8, 2)}}, "--least nodes.n.count=3..7:2"),
        ("audit", {"each": ["node", "rack"], "at": "2h"}, "--each node,rack --at 2h"),
        (
            "tune",
            {"vary": {RATE: "20mb..80mb:20mb"}, "minimise": "recovery_time"},
            f"--vary {RATE}=20mb..80mb:20mb --minimise recovery_time",
        ),
        (
            "advise",
            {"allow": ["settings"], "set": {"expect": ["recovery_time<100s"]}},
            '--allow settings --set expect=["recovery_time<100s"]',
        ),
    ],
)
@pytest.mark.usefixtures("loss")
def test_a_command_has_the_programs_summary(program: Program, command: str, options: Any, flags: str) -> None:
    result = getattr(shardsim, command)("loss.yaml", **options)
    assert os.listdir() == ["loss.yaml"]
    done = program(command, "loss.yaml", "--json", "--no-report", *flags.split())
    assert result.summary == json.loads(done.stdout)
    assert (result.command, result.ok) == (command, done.returncode == 0)


def test_a_path_a_dict_and_a_loaded_scenario_are_alike(loss: dict[str, Any]) -> None:
    loaded = shardsim.load(loss, set={"nodes.n.count": 9})
    Path("again.yaml").write_text(loaded.yaml)
    summary = shardsim.run(Path("loss.yaml"), seed=3, set={"nodes.n.count": 9}).summary
    assert shardsim.run(loaded, seed=3).summary == shardsim.run("again.yaml", seed=3).summary == summary
    assert shardsim.run(loaded, seed=4).summary != summary
    assert len(shardsim.run(loaded, set={"nodes.n.count": 4}).summary["nodes"]) == 4
    assert len(shardsim.sweep(loaded, seeds=2).summary["runs"]) == 2


@pytest.mark.parametrize(
    "name", ["010", "no", "null", "~", "1e3", "a: b", "#x", '"q"', "a\\n", "[x]", "<<", "a;b", "é😀", "a,b", "1..3"]
)
def test_a_text_stays_as_it_is(name: str) -> None:
    scenario = {"name": name, "nodes": [{"name": "n"}], "data": [{"name": "d", "shards": 1, "copies": 1}]}
    assert shardsim.run(scenario).summary["name"] == name
    scenario["name"] = "other"
    assert shardsim.run(scenario, set={"name": name}).summary["name"] == name
    runs = shardsim.sweep(scenario, vary={"name": [name, "other"]}, jobs=1).summary["runs"]
    assert [run["name"] for run in runs] == [name, "other"]


def test_a_varied_text_is_named_without_quotes(loss: dict[str, Any]) -> None:
    runs = shardsim.sweep(loss, vary={"events.0.fail.nodes": ["n-1*", "n-2"], "events.0.at": ["5 m"]}).summary["runs"]
    assert list(runs[0]["values"].values()) == ["n-1*", 300]


def test_numbers_of_numpy_and_paths_reach_the_scenario() -> None:
    Path("my nodes.yaml").write_text("nodes: [{name: n, count: 2}]")
    data = {"name": "d", "shards": numpy.int8(2), "copies": 1.0, "shard_size": numpy.array([2**40 / 8, 2.5e9])}
    scenario = {"include": Path("my nodes.yaml"), "data": (data,), "duration": numpy.float32(0.1)}
    result = shardsim.run(scenario, seed=numpy.uint64(2**63).item(), set={"data.d.compression": numpy.float64(1)})
    assert sorted(node["disk_used"] for node in result.summary["nodes"]) == [2.5e9, 2**37]
    assert result.table("cluster")["time"][-1] == 0.1


@pytest.mark.usefixtures("loss")
def test_bad_input_has_the_programs_message(program: Program) -> None:
    with pytest.raises(shardsim.InputError) as caught:
        shardsim.run("loss.yaml", set={"nodes.n.cuont": 3})
    assert "count" in str(caught.value)
    assert str(caught.value) in program("run", "loss.yaml", "--set", "nodes.n.cuont=3").stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sedes": 3}, "sedes"),
        ({"seeds": [1, 3]}, "follow one another"),
        ({"seeds": range(0)}, "follow one another"),
        ({"no_report": "no"}, "True or False"),
        ({"set": {"name": "a\0b"}}, "name"),
        ({"set": {"name": object()}}, "type object"),
        ({"output": "a\0b"}, "NUL"),
        ({"vary": {"nodes.n.count": []}}, "missing"),
    ],
)
def test_a_bad_option_is_refused(loss: dict[str, Any], options: dict[str, Any], words: str) -> None:
    with pytest.raises(shardsim.InputError, match=words):
        shardsim.sweep(loss, **options)


def test_a_failed_expect_line_is_a_result(loss: dict[str, Any]) -> None:
    result = shardsim.run(loss | {"expect": ["rebuilds == 0"]})
    assert not result.ok
    assert "rebuilds == 0" in result.failures[0]


def test_a_note_is_a_warning_at_the_callers_line(loss: dict[str, Any]) -> None:
    with pytest.warns(shardsim.Note, match="tolerant-size-ratio") as caught:
        result = shardsim.run(loss, set={"schedule.tolerant-size-ratio": 5})
    assert [(str(note.message), note.filename) for note in caught] == [(result.notes[0], __file__)]


def test_any_command_can_be_executed(loss: dict[str, Any]) -> None:
    shardsim.run(loss, output="out", no_report=True)
    assert "n-3" in shardsim.execute("explain", "out", node="n-3").text


def test_a_loaded_scenario_never_runs_on_other_files(loss: dict[str, Any], monkeypatch: pytest.MonkeyPatch) -> None:
    loaded = shardsim.load({"include": "loss.yaml"})
    before = shardsim.run(loaded, set={"seed": 1}).summary
    Path("other").mkdir()
    Path("other/loss.yaml").write_text(json.dumps(loss | {"events": []}))
    monkeypatch.chdir("other")
    assert shardsim.run(loaded).summary == before
    for command in ("run", "audit"):
        with pytest.raises(shardsim.InputError, match="load it again"):
            shardsim.execute(command, loaded, set={"seed": 1} if command == "run" else None)
