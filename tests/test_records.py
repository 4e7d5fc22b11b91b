"""Our quick classes and lazy values behave as Python's own do."""

import copy
import dataclasses
import importlib
import inspect
import os
import pickle
import pkgutil
import threading

import pytest

import hostlib
from hostlib import Change, ChangeNote, Span
from hostlib.diff.options import Options
from hostlib.lazy import cached_property, regex
from hostlib.sources.entry import Version
from hostlib.syntax.catalogue import Catalogue, shared_table
from hostlib.syntax.rules import CommonRules, checking_patterns

SPAN = Span("a.py", 0, 1, 0, 0, 0, 1)
PUBLIC = [getattr(hostlib, name) for name in hostlib.__all__]


def test_a_result_is_a_frozen_dataclass():
    change = Change("insert", "word", None, SPAN, None, after_text="x")
    assert dataclasses.asdict(change)["after"] == vars(SPAN)
    assert dataclasses.replace(SPAN, end_col=9) == Span("a.py", 0, 1, 0, 0, 0, 9) != SPAN
    assert pickle.loads(pickle.dumps(change)) == copy.deepcopy(change) == change
    assert repr(SPAN).startswith("Span(path='a.py', start_byte=0, ")
    assert tuple(vars(SPAN).values()) != SPAN
    with pytest.raises(dataclasses.FrozenInstanceError):
        SPAN.path = "b.py"
    with pytest.raises(TypeError, match="missing 6 required"):
        Span("a.py")
    match change:
        case Change(kind, _, None):
            assert kind == "insert"
        case _:
            pytest.fail("no match")


def test_a_fields_options_hold():
    plain, noted = ChangeNote("f"), ChangeNote("f", enclosing="not compared")
    assert (plain, hash(plain)) == (noted, hash(noted))
    [file] = hostlib.review_diff(files=[hostlib.FileChange("a.bin", b"\0secret")], jobs=0).files
    assert "secret" not in repr(file)
    assert file in {file}


@pytest.mark.parametrize("result", [*filter(dataclasses.is_dataclass, PUBLIC)])
def test_a_constructor_takes_the_fields_with_their_defaults(result):
    missing = {inspect.Parameter.empty: dataclasses.MISSING}
    parameters = inspect.signature(result).parameters.values()
    taken = [(p.name, missing[p.empty] if p.default is p.empty else p.default) for p in parameters]
    assert taken == [(field.name, field.default) for field in dataclasses.fields(result)]


def test_a_caller_can_extend_a_result():
    @dataclasses.dataclass(frozen=True)
    class Tagged(hostlib.FileChange):
        tag: str = ""

    assert dataclasses.astuple(Tagged("a.py", tag="x")) == ("a.py", None, None, None, None, "x")


def test_a_named_tuple_is_one():
    version = Version("a.py", data=b"")
    assert version[:3] == (version.path, version.data, version.mode) == ("a.py", b"", "100644")
    assert pickle.loads(pickle.dumps(version)) == Version._make(version) == version
    assert version._replace(data=b"x")._asdict() == version._asdict() | {"data": b"x"}
    assert repr(Options()).startswith("Options(language=None, max_bytes=")
    with pytest.raises(TypeError, match="dta"):
        version._replace(dta=b"")
    with pytest.raises(AttributeError):
        version.other = 1


def test_every_pattern_that_is_put_off_compiles():
    catalogue, lazy = Catalogue([]), type(regex(""))
    with checking_patterns():
        CommonRules(shared_table("common"))
        for profile in map(catalogue.profile, catalogue.index.entries):
            assert None not in (profile.style, profile.bindings, profile.modules, profile.colors)
    modules = pkgutil.walk_packages(hostlib.__path__, "hostlib.")
    values = [v for each in modules for v in vars(importlib.import_module(each.name)).values()]
    patterns = [value for value in values if type(value) is lazy]
    assert len(patterns) > 100
    assert all(pattern.groups >= 0 for pattern in patterns)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_beside_a_busy_thread_does_not_wait_for_it():
    class Slow:
        def __init__(self, work):
            self.work = work

        @cached_property
        def value(self):
            return self.work()

    began, may_end = threading.Event(), threading.Event()
    busy = threading.Thread(target=lambda: Slow(lambda: began.set() or may_end.wait()).value)
    busy.start()
    began.wait()
    if not (child := os.fork()):
        threading.Timer(20, os._exit, [1]).start()
        os._exit(Slow(lambda: 0).value)
    may_end.set()
    assert os.waitpid(child, 0)[1] == 0
