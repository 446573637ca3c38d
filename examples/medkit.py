"""Your own component and system: a medkit that a level places with custom properties.

    python examples/medkit.py
    defilade view LEVEL --plugin examples/medkit.py

In Blender, give any object the custom property `Medkit.heal = 60`.
"""

import math
from dataclasses import dataclass

from defilade.components import Health, Transform
from defilade.engine import World
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match
from defilade.systems.signals import Event


@dataclass(slots=True)
class Medkit:
    heal: float = 25.0  # health
    reach: float = 1.5  # metres
    used: bool = False  # state lives in components, so saving and rewinding keep it


@dataclass(frozen=True, slots=True)
class Healed(Event):
    name = "healed"  # in traces and recordings
    health: float


def plugin(match: Match) -> None:
    def use_medkits(world: World) -> None:
        for entity, medkit in world.query(Medkit):
            place = match.tree.node(entity).global_position
            for body, transform, health in world.query(Transform, Health):
                needs_it = health.alive and health.current < health.maximum
                if needs_it and not medkit.used and math.dist(transform.position, place) < medkit.reach:
                    health.current, medkit.used = min(health.current + medkit.heal, health.maximum), True
                    world.emit(Healed(body, health.current))

    match.tree.register(Medkit)
    match.add_system(use_medkits, phase="resolve")


def main() -> None:
    level = Sketch().floor(20, 20).marker("Cabinet", (0, 5), **{"Medkit.heal": 60})
    settings = {"red.bots": 0, "blue.bots": 0, "combat.heal_rate": 0}
    match = Match(build_level(level.scene()), settings, plugins=[plugin])
    match.connect(Healed, lambda event: print(f"{match.time:.1f} s: healed to {event.health:.0f}"))
    bot = match.spawn("red", at=(0, -5, 0))
    bot.health.current, bot.restraints.mind = 30, True
    bot.walk_to((0, 5, 0))
    match.run(seconds=4)


if __name__ == "__main__":
    main()
