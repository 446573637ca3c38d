"""A game's own input actions. Each is a bit of `Controls.actions`, so recordings replay it."""

from dataclasses import dataclass

from defilade.components import Controls
from defilade.engine.columns import Table
from defilade.engine.errors import InputError, suggestion
from defilade.engine.input_map import key_named
from defilade.engine.world import World
from defilade.systems.signals import ActionPressed

_MOST_ACTIONS = 63  # the bits of a column


@dataclass(frozen=True, slots=True)
class GameAction:
    title: str
    keys: tuple[str, ...]
    repeats: bool  # it is pressed on every tick for which its key is held
    bit: int


class GameActions:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.by_name: dict[str, GameAction] = {}

    def add(self, name: str, keys: tuple[str, ...], title: str, repeats: bool) -> None:
        if not name.isidentifier() or name in Controls.columns:
            raise InputError(
                f'An action cannot be called "{name}". Use one word that is no field of Controls.'
            )
        if name in self.by_name:
            raise InputError(f'There is an action "{name}" already. Give this one another name.')
        if len(self.by_name) == _MOST_ACTIONS:
            raise InputError(f'"{name}" is one action too many. A match can have {_MOST_ACTIONS}.')
        title = title or name.replace("_", " ").capitalize()
        keys = tuple(key_named(key, f'The key of "{name}"') for key in keys)
        self.by_name[name] = GameAction(title, keys, repeats, 1 << len(self.by_name))

    def press(self, controls: Controls, name: str, pressed: bool) -> None:
        if name not in self.by_name:
            hint = suggestion(name, [*Controls.columns, *self.by_name]) or " Add it with match.add_action."
            raise InputError(f'There is no control or action "{name}".{hint}')
        bit = self.by_name[name].bit
        controls.actions = controls.actions | bit if pressed else controls.actions & ~bit

    def announce(self, world: World) -> None:
        column = self._table[Controls.actions]
        for row in column.nonzero()[0].tolist():
            for name, action in self.by_name.items():
                if column[row] & action.bit:
                    world.emit(ActionPressed(int(self._table.ids[row]), name))
            column[row] = 0


def announce_actions(world: World) -> None:
    actions = world.service(GameActions)
    if actions.by_name:
        actions.announce(world)
