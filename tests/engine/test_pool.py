"""Records in columns, on shelves."""

import copy

from defilade.engine import Column
from defilade.engine.pool import UNSHELVED, Pool, Record, Shelf


class Note(Record):
    __slots__ = ()
    weight = Column(1.0)


def test_a_record_and_its_row_are_one_truth_as_the_pool_grows():
    pool = Pool(Note)
    shelf = Shelf(pool, 7, 2, {0: Note(weight=5)})
    for key in range(1, 300):
        shelf.add(key)
    pool[Note.weight][(pool.owner == 7) & (pool.shelf == 2)] *= 2
    assert [shelf[0].weight, shelf[299].weight] == [10, 2]


def test_a_record_that_is_held_outlasts_its_shelf_and_the_rows_of_others_are_reused():
    pool = Pool(Note)
    shelf = Shelf(pool, 0, 0, {0: Note(weight=5)})
    held = shelf.pop(0)
    for _ in range(1000):
        assert shelf.add(1).weight == 1
        shelf[1].weight = 9
    assert held.weight == 5 and pool.shelf[held.row] == UNSHELVED
    assert len(pool.shelf) < 100 and (pool.shelf == 0).sum() == 1


def test_anothers_record_is_copied_and_a_shelf_is_copied_as_a_dict():
    pool = Pool(Note)
    first = Shelf(pool, 0, 0, {0: Note(weight=5)})
    second = Shelf(pool, 1, 0, first)
    second[0].weight = 6
    assert first[0].weight == 5 and type(copy.copy(first)) is dict
