import enum
import json
import math
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

from defilade.engine import InputError
from defilade.engine.plain_data import from_plain, to_plain


class Mood(enum.IntEnum):
    CALM = 1


class Pair(NamedTuple):
    left: int
    right: Mood


@dataclass(frozen=True, slots=True)
class Note:
    content: object
    tags: list = field(default_factory=list)


@dataclass
class Derived:
    size: int

    def __post_init__(self):
        self.left = self.size


def again(value):
    return from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False)))


@pytest.mark.parametrize(
    "value",
    [
        2**70,
        0.1,
        -0.0,
        math.inf,
        math.nan,
        b"\0\xff",
        (1, [2, (3,)]),
        {(1, 2): "a", "$": None},
        {3},
        frozenset("a"),
        deque([1], 4),
        Counter("aab"),
        OrderedDict(b=1, a=2),
        defaultdict(list, a=[1]),
        Note(Pair(1, Mood.CALM)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_comes_back_as_it_was(value):
    assert repr(again(value)) == repr(value)


def test_arrays_keep_their_shape_and_type_and_can_be_written():
    records = np.ones(2, [("a", "i4"), ("b", "f8", 3)])
    for array in (np.arange(6.0).reshape(2, 3).T, np.zeros((0, 3), bool), records):
        copy = again(array)
        assert copy.dtype == array.dtype and np.array_equal(copy, array) and copy.flags.writeable


def test_attributes_beside_the_fields_are_kept():
    derived = Derived(5)
    derived.left = 2
    assert again(derived).left == 2


def test_fields_may_come_and_go_between_versions():
    plain = to_plain(Note(1))
    plain["of"] = {"content": 1, "retired": 2}
    assert from_plain(plain) == Note(1)
    plain["of"] = {}
    with pytest.raises(InputError, match="default"):
        from_plain(plain)


def test_what_cannot_be_saved_is_named_with_its_field():
    with pytest.raises(InputError, match=r"Note\.content: A function cannot"):
        to_plain(Note([lambda: 0]))


@pytest.mark.parametrize("name", ["colorsys:Anything", "builtins:print", "pathlib:Path"])
def test_reading_imports_and_calls_nothing(name):
    modules = set(sys.modules)
    with pytest.raises(InputError, match="unknown here"):
        from_plain({"$": name, "of": {}})
    assert set(sys.modules) == modules
