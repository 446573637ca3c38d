"""A blackboard knows a key by its name alone, so two keys of one name would overwrite each other."""

import json
import sys
from collections import Counter

from defilade.engine.behaviour import Key
from defilade.systems import Match
from defilade.systems.brains.membership import ROLE
from defilade.systems.recording import Recorder


def built_in_names():
    modules = [module for name, module in sys.modules.items() if name.startswith("defilade.systems")]
    keys = {id(each): each for module in modules for each in vars(module).values() if isinstance(each, Key)}
    return Counter(key.name for key in keys.values())


def test_each_built_in_key_has_a_name_of_its_own_that_begins_with_an_at_sign():
    names = built_in_names()
    assert len(names) > 50
    assert [name for name, count in names.items() if count > 1 or not name.startswith("@")] == []


def test_a_users_keys_may_be_named_as_the_built_in_ones_are_shown():
    plain, noted = (Match("courtyard", {"mode": "bomb"}) for _ in range(2))
    keys = [Key(name.removeprefix("@"), None) for name in built_in_names()]
    boards = [each.blackboard for each in (*noted.bots, *noted.arena.sides)]
    for board in boards:
        for key in keys:
            board[key] = "mine"
    plain.run(3), noted.run(3)
    assert noted.records() == plain.records()
    assert {board[key] for board in boards for key in keys} == {"mine"}


def test_a_recording_shows_a_users_entry_beside_a_built_in_one_of_its_name():
    match = Match("courtyard")
    recorder, (first, second, *_) = Recorder(match), match.bots
    for bot in (first, second):
        bot.blackboard[ROLE] = "flanker"
    first.blackboard[Key("role", "")] = "medic"
    recorder.catch_up()
    both, one = (recorder.recording.explain(bot.id, 0) for bot in (first, second))
    assert (both.role, both.blackboard["role"], both.blackboard["@role"]) == ("flanker", "medic", "flanker")
    assert (one.role, one.blackboard["role"]) == ("flanker", "flanker")


def test_a_match_saved_in_format_2_keeps_both_kinds_of_entry():
    match, mine = Match("courtyard", {"mode": "bomb"}), Key("mine", 0)
    match.run(2)
    match.bots[0].blackboard[mine] = 7
    saved = json.loads(json.dumps(match.save() | {"format": 2}).replace('["@', '["'))
    twin = Match.restore(saved, match.level)
    match.run(2), twin.run(2)
    assert twin.records() == match.records() and twin.bots[0].blackboard[mine] == 7


def test_a_bomb_sites_defenders_become_companions():
    match = Match("courtyard", {"mode": "bomb", "blue.companions": True})
    player, *mates = (bot for bot in match.bots if bot.team == "blue")
    match.run(0.5)
    match.take_over(player)
    match.run(0.5)
    assert [mate.order.commander for mate in mates] == [player.id] * len(mates)
