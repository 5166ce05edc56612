import importlib
import inspect
import pickle
import pkgutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import attrs
import pytest

from timon_core import rules
from timon_core.rules.lazy import frozen


@pytest.fixture
def point():
    @frozen(kw_only=True)
    class Point:
        x: int
        y: int = 0

    return Point


def test_record_is_a_frozen_value(point):
    one = point(x=1)

    assert (repr(one), {one}) == ("Point(x=1, y=0)", {point(x=1, y=0)})
    assert attrs.evolve(one, y=2) != one
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        one.x = 2


def test_fields_are_there_before_any_instance(point):
    assert [field.name for field in attrs.fields(point)] == ["x", "y"]


def test_signature_is_there_before_any_instance(point):
    assert str(inspect.signature(point)) == "(*, x: int, y: int = 0) -> None"


def test_subclass_may_be_used_first(point):
    @frozen(kw_only=True)
    class Named(point):
        name: str

    assert attrs.asdict(Named(x=1, name="a")) == {"x": 1, "y": 0, "name": "a"}


def test_threads_may_be_first_together(point):
    start = threading.Barrier(8)

    def make(_):
        start.wait()
        return point(x=1)

    with ThreadPoolExecutor(8) as pool:
        assert {*pool.map(make, range(8))} == {point(x=1)}


def test_process_that_only_unpickles_a_record_gets_it_whole(timon):
    me = timon.users.me()
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"

    shown = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(me))

    assert shown.decode() == f"{me}\n"


def test_every_record_can_be_built():
    modules = pkgutil.walk_packages(rules.__path__, f"{rules.__name__}.")
    members = (vars(importlib.import_module(each.name)).values() for each in modules)
    classes = {each for some in members for each in some if inspect.isclass(each)}

    assert len([attrs.fields(each) for each in classes if attrs.has(each)]) > 100
