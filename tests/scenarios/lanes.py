"""A walled lane for scenarios, at an angle and an offset from the tiles that its seed picks."""

import math

import numpy as np

from defilade.engine.importing import Sketch


class Lane:
    """Places and sizes are along the lane, then across it, then up."""

    def __init__(self, seed, width=6.0, floor=True, walls=True):
        rng = np.random.default_rng(seed)
        self.yaw, self.origin, self.width = rng.uniform(0, 360), rng.uniform(-4, 4, 2), width
        self.sketch = Sketch()
        if floor:
            self.box("Floor", (0, 0, -0.3), (30, width + 1, 0.3))
        for side in (-1, 1) if walls else ():
            self.box("Side", (0, side * (width / 2 + 0.25)), (30, 0.5, 14))

    def at(self, x, y, z=0.0):
        c, s = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        return float(self.origin[0] + c * x - s * y), float(self.origin[1] + s * x + c * y), z

    def along(self, bot):
        return float(np.subtract(bot.position, self.at(0, 0)) @ np.subtract(self.at(1, 0), self.at(0, 0)))

    def box(self, name, at, size, turn=0, **marks):
        self.sketch.box(name, self.at(*at), size, self.yaw + turn, **marks)
        return self

    def wall(self, x, width, top, sill=0.0, depth=0.3):
        """Right across the lane, with an opening in the middle."""
        for side in (-1, 1):
            self.box("Jamb", (x, side * (self.width + width) / 4), (depth, (self.width - width) / 2, 4))
        self.box("Lintel", (x, 0, top), (depth, width, 4 - top))
        return self.box("Sill", (x, 0), (depth, width, sill)) if sill else self

    def spawns(self, red, blue, blue_height=0.0):
        self.sketch.marker("spawn_red", self.at(red, 0)).marker("spawn_blue", self.at(blue, 0, blue_height))
        return self


def visits(s, bot, goals, within):
    for goal in goals:
        s.send(bot, goal)
        s.eventually(lambda goal=goal: s.distance(bot, goal) < 0.5, within=within)
