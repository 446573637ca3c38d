import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import load_level
from defilade.systems import Match, Settings
from defilade.systems.match.trace import header, json_lines
from defilade.systems.recording import Recorder
from defilade.systems.recording.snapshots import lean_snapshot


@pytest.fixture(scope="session")
def yard_file(tmp_path_factory):
    sketch = Sketch().floor(18, 26).box("Crate", (0, 0), (1, 1, 1), destructible=True)
    for team, side in (("red", -1), ("blue", 1)):
        sketch.marker(f"spawn_{team}", (0, 11 * side), yaw=90 + 90 * side)
        for x in (-5, 5):
            sketch.box(f"Wall {team} {x}", (x, 7 * side), (3, 0.5, 1.15))
    return sketch.save(tmp_path_factory.mktemp("levels") / "yard.glb")


@pytest.fixture(scope="session")
def new_match(yard_file):
    level = load_level(yard_file, Settings().for_level())
    return lambda settings={}, **options: Match(level, {"red.bots": 3, "blue.bots": 3} | settings, **options)


class Original:
    """A recorded match, with what it was like at the time."""

    ASKED_AT = (40, 150, 151, 299, 395)

    def __init__(self, match, path):
        self.path, self.ticks, self.saves = path, [json_lines([header(match.arena)])], {}
        with Recorder(match, path) as recorder:
            for tick in recorder.play(400 / 30):
                self.ticks.append(json_lines(match.records()))
                if tick in self.ASKED_AT:
                    self.saves[tick] = lean_snapshot(match)
                if tick == 200:
                    match.destroy("Level/Crate")
                    victim = next(bot for bot in match.bots[1:] if bot.alive)
                    match.hurt(victim, 1000, by=match.bots[0])
                    self.victim = victim.name
                    recorder.touch()
        self.trace = b"".join(self.ticks)


@pytest.fixture(scope="session")
def original(new_match, tmp_path_factory):
    return Original(new_match(), tmp_path_factory.mktemp("recordings") / "match.dfr")
