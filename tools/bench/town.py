"""A generated town of houses, high walls and low walls, one obstacle to every 60 m²."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from defilade.engine.importing import GlbNode, write_glb
from defilade.engine.level import Level, load_level

_GROUND_PER_OBSTACLE = 60  # m²
_HOUSES = 0.25  # of the obstacles
CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0.0, 1.0)])
_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
FACES = _SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


@dataclass(frozen=True)
class Town:
    side: float  # metres
    folder: Path

    @cached_property
    def path(self) -> Path:
        random = np.random.default_rng(0)
        count = int(self.side**2 / _GROUND_PER_OBSTACLE)
        houses = random.uniform((4, 4, 3.5), (9, 9, 3.5), (count, 3))
        walls = random.uniform((1.5, 0.5, 0), (4, 1.2, 0), (count, 3))
        walls[:, 2] = random.choice([1.25, 2.2], count)
        walls[::2, :2] = walls[::2, 1::-1].copy()
        sizes = np.where(random.random((count, 1)) < _HOUSES, houses, walls)
        places = random.uniform(-0.5, 0.5, (count, 3)) * (self.side, self.side, 0)
        sizes, places = np.vstack([sizes, (self.side, self.side, 1)]), np.vstack([places, (0, 0, -1)])
        vertices = (CORNERS * sizes[:, None] + places[:, None]).reshape(-1, 3)
        faces = (FACES + len(CORNERS) * np.arange(len(sizes))[:, None, None]).reshape(-1, 3)
        path = self.folder / f"town-{self.side:g}.glb"
        write_glb(path, [GlbNode("Town", vertices, faces)])
        return path

    @cached_property
    def level(self) -> Level:
        return load_level(self.path)


@dataclass(frozen=True)
class Sizes:
    """What the benchmarks run on. A quick run shows only that they work."""

    small: Town
    town: Town
    large: Town
    bots: int
    seconds: float  # simulated, for each measurement of ticks

    @classmethod
    def of(cls, folder: Path, quick: bool = False) -> "Sizes":
        small, town, large = (Town(side, folder) for side in ((20, 40, 80) if quick else (95, 300, 600)))
        return cls(small, town, large, 20 if quick else 1000, 1.0 if quick else 20.0)

    def crowd(self, bots: int | None = None) -> dict[str, object]:
        """The settings of a scattered deathmatch."""
        half = (bots or self.bots) // 2
        return {"red.bots": half, "blue.bots": half, "spawn": "scattered"}
