import enum
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from defilade.components import Transform
from defilade.engine.copying import Copier, is_constant
from defilade.engine.plain_data import to_plain
from defilade.engine.world import World


class Mood(enum.Enum):
    CALM = 1


class Pair(NamedTuple):
    name: str
    items: list


@dataclass(frozen=True, slots=True)
class Sealed:
    content: object


@dataclass
class Loose:
    notes: dict = field(default_factory=dict)

    def __post_init__(self):
        self.beside = [1]


def test_a_copy_is_saved_as_the_original_was_whatever_happens_to_that():
    world = World()
    world.spawn(in_table := Transform((1, 2, 3)))
    table, alone, loose = world.table(Transform), Transform(yaw=5), Loose({"mood": Mood.CALM})
    inner, array, rest = [0], np.arange(3.0), (Counter(a=1), defaultdict(list), {1}, deque([1], 2))
    state = [in_table, alone, loose, Sealed((inner,)), Pair("p", inner), {"deep": [array]}, rest]
    before, copy = to_plain(state), Copier().copy(state)
    table[Transform.position][:], alone.yaw, array[0], loose.notes["mood"] = 9, 9, 9, None
    for growing in (inner, loose.beside, rest[1]["new"], rest[3]):
        growing.append(9)
    for growing in (rest[0], rest[2]):
        growing.update([9])
    assert to_plain(copy) == before
    assert all(now != then for now, then in zip(to_plain(state), before, strict=True))


def test_only_what_is_frozen_all_through_is_constant():
    assert is_constant(Sealed((1.0, "a", Mood.CALM, Sealed(None))))
    assert not any(map(is_constant, (Sealed(([],)), Loose(), Transform(), np.zeros(1), Pair("p", []))))
