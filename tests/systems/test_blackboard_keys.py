"""A blackboard knows a key by its name alone, so two keys of one name would overwrite each other."""

import sys
from collections import Counter

from defilade.engine.behaviour import Key
from defilade.systems import Match


def test_no_two_built_in_keys_have_one_name():
    modules = [module for name, module in sys.modules.items() if name.startswith("defilade.systems")]
    keys = {id(each): each for module in modules for each in vars(module).values() if isinstance(each, Key)}
    names = Counter(key.name for key in keys.values())
    assert len(names) > 50
    assert [name for name, count in names.items() if count > 1] == []


def test_a_bomb_sites_defenders_become_companions():
    match = Match("courtyard", {"mode": "bomb", "blue.companions": True})
    player, *mates = (bot for bot in match.bots if bot.team == "blue")
    match.run(0.5)
    match.take_over(player)
    match.run(0.5)
    assert [mate.order.commander for mate in mates] == [player.id] * len(mates)
