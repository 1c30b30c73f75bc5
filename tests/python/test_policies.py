import functools
import os
import random
import sys
import threading
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import pytest
from copyset import Copyset

import shardsim
from shardsim import Action, Event, EventKind, Question, Simulation, Unit, Weighing
from shardsim._fingerprint import fingerprint
from shardsim._library import ffi, lib

PLUGINS = Path(shardsim.__file__).parents[2] / "tests/plugins"


@dataclass
class Echo(shardsim.Policy):
    """Reports its parameters, and how many runs it has seen."""

    count: int = 1
    size: shardsim.Bytes = 0
    flag: bool = False
    word: str = "010"
    seen: list[Event] = field(default_factory=list)
    figures: ClassVar = {"count": Unit.COUNT, "size": Unit.BYTES, "checks": Unit.COUNT, "starts": Unit.COUNT}

    def on_event(self, sim: Simulation, event: Event) -> None:
        self.seen.append(event)

    def finish(self, sim: Simulation) -> None:
        sim.report("count", self.count)
        sim.report("size", self.size)
        sim.report("checks", (type(self.count) is int) + (self.flag is True) + (self.word == "010"))
        sim.report("starts", sum(event.kind == EventKind.START for event in self.seen))


def test_the_module_has_all_that_the_header_has() -> None:
    for view in (shardsim.Cluster, shardsim.Node, shardsim.Shard, shardsim.Copy, Event, Weighing):
        assert set(view._fields) - {"id"} == {name for name, _ in ffi.typeof(f"Shardsim{view.__name__}").fields}
    known = {f"SHARDSIM_{member.name}" for kind in (Action, shardsim.CopyState, EventKind, Unit) for member in kind}
    of_requests = ("SHARDSIM_STATUS_", "SHARDSIM_OPTION_", "SHARDSIM_STAGE_", "SHARDSIM_COLUMN_")
    declared = {name for name in dir(lib) if name.startswith("SHARDSIM_") and not name.startswith(of_requests)}
    assert declared - known == {"SHARDSIM_NONE", "SHARDSIM_PLUGIN_VERSION"}


@pytest.mark.parametrize("system", ["opensearch-2", "pd"])
def test_the_example_does_what_the_one_in_c_does(loss: dict[str, Any], system: str) -> None:
    changes = {"system": system, "nodes.n.count": 10, "data.logs.copies": 3}
    ours = shardsim.run(loss, set=changes, policy=Copyset(scatter_width=4))
    theirs = shardsim.run(loss, set=changes | {"policy.scatter_width": 4}, policy=PLUGINS / "copyset.so")
    assert ours.summary["rebuilds"] > 0
    assert ours.summary | {"plugin": ""} == theirs.summary | {"plugin": ""}
    for name, column in ours.table("moves").items():
        assert list(column) == list(theirs.table("moves")[name])


def test_parameters_are_varied_and_each_run_starts_afresh(loss: dict[str, Any]) -> None:
    policy = Echo(3, flag=True, seen=[])
    summary = shardsim.run(loss, policy=policy).summary
    assert summary["figures"] == {"count": 3, "size": 0, "checks": 3, "starts": 1}
    assert summary["policy"] == {"count": 3, "size": 0, "flag": True, "word": "010"}
    study = shardsim.sweep(
        loss, policy=policy, vary={"policy.count": [5, 6]}, set={"policy.size": "1kb"}, seeds=3, jobs=2
    )
    expected = [{"count": count, "size": 1024, "checks": 3, "starts": 1} for count in (5, 5, 5, 6, 6, 6)]
    assert [run["figures"] for run in study.summary["runs"]] == expected
    assert policy.seen == []


def test_policies_are_compared_in_one_sweep(loss: dict[str, Any]) -> None:
    policies = ["stock", Echo(2), Echo(3), PLUGINS / "copyset.so"]
    runs = shardsim.sweep(loss, vary={"policy": policies}).summary["runs"]
    assert [run["values"]["policy"] for run in runs] == ["stock", "Echo", "Echo-2", str(policies[3])]
    assert [run.get("figures", {}).get("count") for run in runs] == [None, 2, 3, None]


def test_a_parameter_that_would_be_lost_is_refused(loss: dict[str, Any]) -> None:
    policy = Echo()
    with pytest.raises(shardsim.InputError, match="count"):
        shardsim.run(loss, policy=policy, set={"policy.cuont": 2})
    policy.count = 2
    with pytest.raises(shardsim.InputError, match='"count" was set after'):
        shardsim.run(loss, policy=policy)


class Listing(Echo):
    def __init__(self, kept: list[int], copied: list[int]) -> None:
        super().__init__()
        self.kept, self.copied, self.built = kept, set(copied), {"racks": [1]}
        self.draws, self.lock, self.hook = random.Random(), threading.Lock(), self.create

    def create(self, sim: Simulation) -> None:
        self.count = len(self.kept)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda policy, _: policy.built["racks"].append(2), '"built" was changed after'),
        (lambda policy, _: policy.copied.add(2), '"copied" was changed after'),
        (lambda policy, _: policy.draws.seed(2), '"draws" was changed after'),
        (lambda policy, _: delattr(policy, "built"), '"built" was changed after'),
        (lambda _, copied: copied.append(2), 'an argument that "copied" comes from was changed'),
    ],
)
def test_a_change_in_place_that_would_be_lost_is_refused(loss: dict[str, Any], change: Any, message: str) -> None:
    copied = [1]
    policy = Listing([], copied)
    change(policy, copied)
    with pytest.raises(shardsim.InputError, match=message):
        shardsim.run(loss, policy=policy)


def test_a_change_to_an_argument_that_is_kept_reaches_the_run(loss: dict[str, Any]) -> None:
    policy = Listing([], [])
    assert shardsim.run(loss, policy=policy).summary["figures"]["count"] == 0
    policy.kept += [4, 5]
    assert shardsim.run(loss, policy=policy).summary["figures"]["count"] == 2


class Ring(Echo):
    """Its links lead deeper than Python's own stack."""

    def __init__(self) -> None:
        super().__init__()
        self.points = [SimpleNamespace(node=number) for number in range(sys.getrecursionlimit())]
        for point, following in zip(self.points, self.points[1:] + self.points[:1], strict=True):
            point.next = following
        self.nested = functools.reduce(lambda rest, point: [point.node, rest], self.points, list[Any]())


def test_a_deep_structure_is_refused_only_if_it_changed(loss: dict[str, Any]) -> None:
    policy = Ring()
    assert shardsim.run(loss, policy=policy).summary["figures"]["starts"] == 1
    policy.points[-1].node = 0
    with pytest.raises(shardsim.InputError, match='"points" was changed after'):
        shardsim.run(loss, policy=policy)


def test_rare_loss_is_that_of_the_policy() -> None:
    """It never rebuilds, so the shard is lost if both of its nodes ever fail."""
    scenario = {
        "duration": "10d",
        "nodes": [{"name": "n", "count": 3}],
        "data": [{"name": "d", "shards": 1, "copies": 2, "shard_size": "1mb"}],
        "faults": [{"mtbf": "10000d", "mttr": "1h", "wipe": True}],
    }
    point = shardsim.sweep(scenario, policy=Echo(), rare=True, runs=1000).summary["points"][0]
    assert point["loss_chance"]["value"] == pytest.approx(1e-6, rel=0.3)


def test_a_slot_that_would_be_lost_is_refused(loss: dict[str, Any]) -> None:
    @dataclass(slots=True)
    class Slotted(Echo):
        other: int = 0

    policy = Slotted()
    assert shardsim.run(loss, policy=policy).ok
    policy.other = 2
    with pytest.raises(shardsim.InputError, match='"other" was set after'):
        shardsim.run(loss, policy=policy)


def test_a_parameter_keeps_its_digits_and_its_optional_unit(loss: dict[str, Any]) -> None:
    made = []

    class Salted(Echo):
        def __init__(self, salt: int = -1, delay: shardsim.Seconds | None = 1) -> None:
            super().__init__()
            made.append((salt, delay))

    shardsim.run(loss, policy=Salted(), set={"policy.salt": 2**53 + 1, "policy.delay": "5m"})
    assert made[-1] == (2**53 + 1, 300)


def test_a_method_that_would_never_run_is_refused(loss: dict[str, Any]) -> None:
    async def waits(*_: object) -> None:
        pass

    def yields(*_: object) -> Iterator[None]:
        yield

    def assigns(self: Any) -> None:
        self.place = print

    for members in ({"on_event": waits}, {"finish": yields}, {"__init__": assigns}):
        with pytest.raises(shardsim.InputError, match=r"Odd\.\w+ (cannot|is set)"):
            shardsim.run(loss, policy=type("Odd", (Echo,), members)())


def test_a_timer_fires_and_a_request_has_its_reason(loss: dict[str, Any]) -> None:
    class Mover(shardsim.Policy):
        def place(self, sim: Simulation, shard: int, count: int) -> list[int]:
            return [0, 1]

        def on_event(self, sim: Simulation, event: Event) -> None:
            if event.kind == EventKind.START:
                sim.set_timer(7, 30, holds_run=True)
            elif event == (EventKind.TIMER, None, None, None, 7):
                assert sim.objection(Action.MOVE, 4, source=1, target=0)
                sim.request(Action.MOVE, 4, source=1, target=5, reason=f"to {sim.label(5, 'rack')} é")

    moves = shardsim.run(loss, policy=Mover()).table("moves")
    assert [list(moves[name]) for name in ("start", "shard", "from", "to", "reason")] == [
        [30], [4], ["n-2"], ["n-6"], ["to c é"]
    ]  # fmt: skip


def test_a_decider_and_a_weight_steer_the_allocator(loss: dict[str, Any]) -> None:
    class Racks(shardsim.Policy):
        def can_allocate(self, sim: Simulation, question: Question) -> str | None:
            racks = [sim.label(node, "rack") for node in question.others]
            return "the rack has a copy" if sim.label(question.node, "rack") in racks else None

    class Shunning(shardsim.Policy):
        def can_remain(self, sim: Simulation, question: Question) -> str | None:
            return "shunned" if question.node == 0 and sim.cluster().now_s > 0 else None

        def can_allocate(self, sim: Simulation, question: Question) -> str | None:
            return self.can_remain(sim, question)

    class Heavy(shardsim.Policy):
        def weight(self, sim: Simulation, weighing: Weighing) -> float:
            return weighing.stock_weight + (100 if weighing.node == 0 else 0)

    placement = shardsim.run(loss, policy=Racks()).table("placement")
    racks = {(shard, int(node[2:]) % 3) for shard, node in zip(placement["shard"], placement["node"], strict=True)}
    assert len(racks) == 24
    assert any("shunned" in reason for reason in shardsim.run(loss, policy=Shunning()).table("moves")["reason"])
    assert "n-1" not in shardsim.run(loss, policy=Heavy()).table("placement")["node"]


class Failing(shardsim.Policy):
    def __init__(self, hook: str) -> None:
        self.hook = hook

    def stumble(self, hook: str) -> None:
        if hook == self.hook:
            raise KeyError(hook)

    def create(self, sim: Simulation) -> None:
        self.stumble("create")

    def place(self, sim: Simulation, shard: int, count: int) -> range:
        self.stumble("place")
        return range(count)

    def on_event(self, sim: Simulation, event: Event) -> None:
        self.stumble("on_event")

    def finish(self, sim: Simulation) -> None:
        self.stumble("finish")


@pytest.mark.parametrize("hook", ["create", "place", "on_event", "finish"])
@pytest.mark.parametrize("command", ["run", "sweep"])
def test_an_exception_comes_back_with_its_traceback(loss: dict[str, Any], command: str, hook: str) -> None:
    with pytest.raises(KeyError, match=hook) as caught:
        shardsim.execute(command, loss, policy=Failing(hook))
    told = "".join(traceback.format_exception(caught.value))
    assert f'self.stumble("{hook}")' in told
    assert "seed 1" in told


def test_an_exception_that_cannot_be_pickled_is_told_of(loss: dict[str, Any]) -> None:
    class Local(shardsim.Policy):
        def on_event(self, sim: Simulation, event: Event) -> None:
            raise ValueError(threading.Lock())

    with pytest.raises(shardsim.PolicyError, match="ValueError"):
        shardsim.sweep(loss, policy=Local(), seeds=4, jobs=2)


def test_a_policys_mistakes_are_errors(loss: dict[str, Any]) -> None:
    kept = []

    class Illegal(shardsim.Policy):
        def on_event(self, sim: Simulation, event: Event) -> None:
            kept.append(sim)
            sim.request(Action.ADD, 0, target=99, reason="no such node")

    class Yes(shardsim.Policy):
        def can_allocate(self, sim: Simulation, question: Question) -> Any:
            return True

    with pytest.raises(shardsim.InputError, match="illegal request"):
        shardsim.run(loss, policy=Illegal())
    with pytest.raises(RuntimeError, match="has ended"):
        kept[0].nodes()
    with pytest.raises(TypeError, match="None for yes"):
        shardsim.run(loss, policy=Yes())
    with pytest.raises(shardsim.InputError, match="on_event"):
        shardsim.run(loss, policy=shardsim.Policy())


@pytest.fixture
def busy_thread() -> Iterator[None]:
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            pass

    thread = threading.Thread(target=spin)
    thread.start()
    yield
    done.set()
    thread.join()


@pytest.mark.usefixtures("busy_thread")
def test_workers_start_while_another_thread_holds_the_gil(loss: dict[str, Any]) -> None:
    assert len(shardsim.sweep(loss, policy=Echo(), seeds=4, jobs=4).summary["runs"]) == 4


SOURCE = """
import shardsim
LIMIT = 1
def helper(): return LIMIT + 10
class Mine(shardsim.Policy):
    def __init__(self, spread=1, table=(1, 2)): pass
    def on_event(self, sim, event): return [helper() for _ in "a"] * 100
"""


def test_the_identity_follows_code_that_has_no_file() -> None:
    def identity(source: str) -> str:
        cell: dict[str, Any] = {"__name__": "cell"}
        exec(source, cell)
        return fingerprint(cell["Mine"], {})

    assert identity(SOURCE) == identity("\nunrelated = 5\n" + SOURCE)
    edits = [("LIMIT = 1", "LIMIT = 2"), ("+ 10", "- 10"), ("100", "101"), ("(1, 2)", "(1, 3)")]
    assert len({identity(SOURCE), *(identity(SOURCE.replace(*edit)) for edit in edits)}) == 5


def test_the_identity_follows_functions_that_are_arguments(monkeypatch: pytest.MonkeyPatch) -> None:
    def identity(source: str) -> str:
        cell = vars(sys.modules["__main__"]) | {"functools": functools}
        exec(source, cell)
        with monkeypatch.context() as patch:
            patch.setattr(sys.modules["__main__"], "f", cell.get("f"), raising=False)
            return fingerprint(Echo, {"score": cell["score"]})

    for source in (
        "score = lambda node: node + 1",
        "def score(node): return node + 1",
        "score = (lambda n: lambda node: node + n)(1)",
        "def f(a, b): return a + 1\nscore = functools.partial(f, 0)",
        "class f:\n def go(self): return 1\nscore = f().go",
    ):
        assert identity(source) == identity(source) != identity(source.replace("1", "2"))


class Counted(shardsim.Policy):
    """Fails on the last point while the file "fail" exists, and leaves a mark for each run of the first."""

    def __init__(self, point: int = 0, other: int = 0) -> None:
        self.point = point

    def on_event(self, sim: Simulation, event: Event) -> None:
        if self.point == 1 and os.path.exists("fail"):
            raise InterruptedError
        if self.point == 0 and event.kind == EventKind.START:
            with open("marks", "a") as marks:
                marks.write("x")


@pytest.mark.filterwarnings("ignore::shardsim.Note")
@pytest.mark.parametrize(("other", "marks"), [(0, "x"), (1, "xx")])
def test_a_study_resumes_only_with_the_same_policy(loss: dict[str, Any], other: int, marks: str) -> None:
    options: dict[str, Any] = {"vary": {"policy.point": [0, 1]}, "jobs": 1, "output": "out", "no_report": True}
    Path("fail").touch()
    with pytest.raises(InterruptedError):
        shardsim.sweep(loss, policy=Counted(), **options)
    Path("fail").unlink()
    shardsim.sweep(loss, policy=Counted(other=other), **options)
    assert Path("marks").read_text() == marks
