"""Bodies that are not soldiers: a turret, an unarmed civilian and a decoy.

    python examples/extras.py

Each is an entity with a place, health and a team. Its other components say what it can do.
"""

from defilade.components import Health, Hearing, Mind, Steering, Vision, Weapon
from defilade.engine import World
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match, make_noise
from defilade.systems.signals import Died

SETTINGS = {
    "red.bots": 0,
    "blue.bots": 0,
    "kinds.civilian.weapon": "none",
    "kinds.civilian.grenades": 0,
    "white.bots": 0,
    "white.enemies": "none",
}


def main() -> None:
    level = Sketch().floor(40, 60).box("Wall", (6, -2), (5, 0.5, 2.5))
    match = Match(build_level(level.scene()), SETTINGS)

    turret = match.add(
        "Turret", "blue", (-15, 20, 0), Health(400), Vision(range=25), Weapon(), Mind(), yaw=210
    )
    match.add("Civilian", "white", (3, 0, 0), Vision(), Hearing(), Steering(), Mind(), kind="civilian")
    decoy = match.add("Decoy", "blue", (0, 10, 0), Health(40))

    def rattle(world: World) -> None:
        if world.tick % world.tick_rate == 1 and match.bot(decoy.id).alive:
            make_noise(world, None, reach=40, by=decoy.id)

    match.add_system(rattle, "input")
    match.connect(Died, lambda died: print(f"{match.time:.1f} s: {match.bot(died.bot or 0).name} is down"))
    match.spawn("red", at=(0, -20, 0), yaw=180)
    match.run(seconds=30)
    print(f"The turret has {turret.health.current:.0f} health left")


if __name__ == "__main__":
    main()
