"""Team deathmatch: the dead respawn, and the team with more kills when the clock runs out wins."""

from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.rounds import Rounds


class Deathmatch(Mode):
    respawns = True

    def outcome(self) -> Outcome | None:
        return None

    def time_up(self) -> Outcome:
        before = self.world.resource(Rounds).kills_before
        red, blue = (side.state.kills - before[side.index] for side in self.arena.sides)
        return (None if red == blue else "red" if red > blue else "blue"), "timeout"
