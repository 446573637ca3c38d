"""What a body carries. `Weapon` holds the counts of whatever is in use, and `Inventory` those of the rest."""

import copy

from defilade.components import Inventory, Weapon
from defilade.components.grenades import FRAG
from defilade.components.weapon import Stowed
from defilade.engine.settings import named, spelt
from defilade.systems.bot import Bot
from defilade.systems.settings import Kind, Settings
from defilade.systems.settings.roster import UNARMED
from defilade.systems.signals import WeaponSwitched

TOP_UP = 0.65  # of a magazine, below which a bot reloads when it has the chance


def loadout(kind: Kind, settings: Settings) -> Inventory:
    """All that a kind of bot starts with."""
    weapons = {UNARMED: ""} | {name: name for name in settings.weapons}
    names = filter(None, (named(weapons, name or UNARMED) for name in (kind.weapon, *kind.spare_weapons)))

    counts = {FRAG: kind.grenades} | {
        spelt(settings.all_throwables, name): count for name, count in kind.throwables.items()
    }
    return Inventory(
        [Stowed(name, settings.weapons[name].magazine, settings.weapons[name].reserve) for name in names],
        [Stowed(name, count) for name, count in counts.items()],
    )


def kit_as_given(bot: Bot, given: Inventory | None) -> Inventory | None:
    """What an extra was made with: its own `Inventory`, and any counts set on its `Weapon`."""
    weapon, settings = bot.weapon, bot.settings
    counts = {name: getattr(weapon, name) for name in ("loaded", "reserve", "grenades")}
    counts = {name: count for name, count in counts.items() if count != Weapon.columns[name].default}
    if not bot.has_weapon or not (given or counts):
        return None
    kit = copy.deepcopy(given) or loadout(bot.kind, settings)
    kit.throwables = kit.throwables or [Stowed(FRAG)]
    for stowed in kit.weapons:
        stowed.name = spelt(settings.weapons, stowed.name, "weapon")
    for stowed in kit.throwables:
        settings.throwable(stowed.name)
    for first in kit.weapons[:1]:
        first.count, first.reserve = counts.get("loaded", first.count), counts.get("reserve", first.reserve)
    kit.throwables[0].count = counts.get("grenades", kit.throwables[0].count)
    return kit


def rearm(bot: Bot) -> None:
    """Give it its own kit or its kind's loadout, with the first weapon in hand."""
    inventory, weapon = bot.inventory, bot.weapon
    fresh = copy.deepcopy(bot.soldier.kit) or loadout(bot.kind, bot.settings)
    inventory.weapons, inventory.throwables = fresh.weapons, fresh.throwables
    inventory.weapon = inventory.throwable = 0
    weapon.reset(*weapon.columns)
    first = fresh.weapons[0] if fresh.weapons else Stowed("")
    weapon.loaded, weapon.reserve, weapon.grenades = first.count, first.reserve, fresh.throwables[0].count


def draw_weapon(bot: Bot, index: int) -> None:
    """A reload that is under way is given up."""
    inventory, weapon = bot.inventory, bot.weapon
    if index == inventory.weapon or not 0 <= index < len(inventory.weapons):
        return
    stowed, drawn = inventory.weapons[inventory.weapon], inventory.weapons[index]
    stowed.count, stowed.reserve, inventory.weapon = weapon.loaded, weapon.reserve, index
    weapon.loaded, weapon.reserve, weapon.reloading = drawn.count, drawn.reserve, False
    weapon.ready_at, bot.aim.burst_left = bot.now + bot.gun.draw_time, 0
    bot.emit(WeaponSwitched(bot.id, drawn.name))


def ready_throwable(bot: Bot, index: int) -> None:
    inventory = bot.inventory
    if 0 <= index < len(inventory.throwables):
        inventory.throwables[inventory.throwable].count = bot.weapon.grenades
        inventory.throwable, bot.weapon.grenades = index, inventory.throwables[index].count


def next_throwable(bot: Bot) -> int:
    """The index of the next kind that it has any of, going round."""
    counts, now = list(throwables_held(bot).values()), bot.inventory.throwable
    return next((i for i in (*range(now + 1, len(counts)), *range(now)) if counts[i]), now)


def use_up_utility(bot: Bot, share_left: float) -> None:
    """Leave it each of its throwables but the first kind with that chance."""
    for stowed in bot.inventory.throwables[1:] if share_left < 1 else ():
        stowed.count = sum(bot.random.random() < share_left for _ in range(stowed.count))


def rounds_for(bot: Bot, index: int) -> tuple[int, int]:
    """Loaded and in reserve, for the inventory's weapon of that index."""
    if index == bot.inventory.weapon:
        return bot.weapon.loaded, bot.weapon.reserve
    return bot.inventory.weapons[index].count, bot.inventory.weapons[index].reserve


def has_ammunition(bot: Bot) -> bool:
    """For any of its weapons."""
    weapon = bot.weapon
    if weapon.loaded or weapon.reserve:
        return True
    return any(any(rounds_for(bot, index)) for index in range(len(bot.inventory.weapons)))


def throwables_held(bot: Bot) -> dict[str, int]:
    """By kind, in the inventory's order."""
    inventory = bot.inventory
    return {
        each.name: bot.weapon.grenades if index == inventory.throwable else each.count
        for index, each in enumerate(inventory.throwables)
    }
