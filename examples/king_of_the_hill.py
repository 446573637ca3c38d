"""Your own game mode: the first team to have the hill to itself for long enough wins.

python examples/king_of_the_hill.py
defilade view courtyard --mode examples/king_of_the_hill.py:KingOfTheHill
"""

import math
from dataclasses import dataclass, field

from defilade.engine import DebugDraw, DebugLayer, World
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import RUNNING, Status, action
from defilade.engine.vectors import as_vec3, between
from defilade.systems import Bot, Brain, Match, Mode, Outcome, Side
from defilade.systems.brains import soldier_priorities

RADIUS = 6.0  # metres
TO_WIN = 10.0  # seconds


@dataclass(slots=True)
class Hill:
    """A mode keeps its state in a resource, which is saved with the match."""

    position: Vec3 = (0.0, 0.0, 0.0)
    held: dict[str, float] = field(default_factory=lambda: {"red": 0.0, "blue": 0.0})  # seconds


@action
def take_the_hill(bot: Bot) -> Status:
    hill = bot.side.objective(Hill)
    if bot.distance_to(hill.position) > RADIUS / 2:
        bot.walk_to(hill.position)
    else:
        bot.stop()
    return RUNNING


class KingOfTheHill(Mode):
    respawns = True

    def install(self, match: Match) -> None:
        match.add_system(self.keep_score, phase="resolve")
        match.add_layer(DebugLayer("hill", "The hill", self.draw))

    def start_round(self) -> None:
        level = self.arena.level
        cell = level.tactical.cell_at(between(*level.bounds, 0.5))
        self.world.set_resource(Hill(as_vec3(level.tactical.positions[cell])))

    def keep_score(self, world: World) -> None:
        hill = world.resource(Hill)
        bots = (bot for side in self.arena.sides for bot in side.living)
        teams = {bot.team for bot in bots if math.dist(bot.position, hill.position) < RADIUS}
        if len(teams) == 1:
            hill.held[teams.pop()] += world.dt

    def outcome(self) -> Outcome | None:
        won = max(self.world.resource(Hill).held.values()) >= TO_WIN
        return (self.leader(), "held") if won else None

    def time_up(self) -> Outcome:
        return self.leader(), "timeout"

    def leader(self) -> str | None:
        red, blue = self.world.resource(Hill).held.values()
        return None if red == blue else "red" if red > blue else "blue"

    def brain(self, side: Side) -> Brain:
        return Brain(priority=soldier_priorities(duty=take_the_hill))

    def draw(self, draw: DebugDraw) -> None:
        draw.circle(self.world.resource(Hill).position, RADIUS)


def main() -> None:
    result = Match("courtyard", {"red.bots": 3, "blue.bots": 1}, mode=KingOfTheHill).run(rounds=1)
    print(f"After {result['seconds']:.0f} s: {result['rounds'][0]}")


if __name__ == "__main__":
    main()
