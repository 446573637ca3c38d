"""Counts what a soak has exercised, since a feature that never came up has not been checked."""

from collections import Counter

from defilade.components import Body
from defilade.components.body import USES
from defilade.systems import Match
from defilade.systems.signals import Event, GrenadeBurst

# Each is reported even if it never happened. The rest of the events are left out.
COUNTED = {
    "round_ended": "rounds",
    "died": "deaths",
    "bomb_planted": "bombs planted",
    "bomb_defused": "bombs defused",
    "triggered": "triggers",
    "checkpoint_saved": "checkpoints",
    "retried": "retries",
    "door_opened": "doors opened",
    "ladder": "ladders climbed",
    "lift": "lifts boarded",
    "vault": "vaults",
    "smoke": "smokes",
    "flash": "flashes",
    "fire": "fires",
    "exploded": "blasts",
    "prop_destroyed": "props destroyed",
}


class Coverage:
    """Call `count` after every tick."""

    def __init__(self, match: Match, counts: Counter[str]) -> None:
        self._match, self._counts = match, counts
        self._using: dict[int, int] = {}  # by entity: its index in USES, if something holds it up

    def count(self) -> None:
        table = self._match.arena.table
        for signal in self._match.world.signals.delivered:
            if isinstance(signal, Event):
                self._note(signal.effect if isinstance(signal, GrenadeBurst) else signal.name)
        column = table[Body.using]
        rows = column.nonzero()[0]
        if self._using or len(rows):
            before, self._using = (
                self._using,
                dict(zip(table.ids[rows].tolist(), column[rows].tolist(), strict=True)),
            )
            for _, use in self._using.items() - before.items():
                self._note(USES[use])

    def _note(self, what: str | None) -> None:
        if what in COUNTED:
            self._counts[COUNTED[what]] += 1
