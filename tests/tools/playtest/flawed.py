"""A fair level of three lanes, and the same with one flaw planted in it."""

import math
from itertools import groupby

from defilade.engine.importing import Sketch

# Walls are # and crates are c. Red starts at r and blue at b, and A and B are the sites.
# A digit is a wall that a flaw takes away, and e is a door that one walls up.
PLAN = """
#####################
#########bbb####2222#
#########.1.####2##2#
#3333..........e..#2#
#3###...###.###...#2#
#33##.A.#.....#.B.#2#
##3##..c#..1..#c..#2#
##3###.##.c1c.##.##2#
#33###..#..1..#..##2#
#3#####.##...##.###2#
#33###..###.###..##2#
##3###.####.####.##2#
##333.c.......c..222#
#########.1.#########
#########rrr#########
#####################
"""
FLAWS = {"spawn_sightline": "1", "long_sightline": "2", "unused_lane": "3"}
_HEIGHT = 5.0  # metres, of the walls


class Lanes:
    def __init__(self, flaw=None, tile=4.0, yaw=0.0):
        self.tile, self.yaw, self.sketch = tile, yaw, Sketch(flaw or "fair")
        self.rows = PLAN.split()
        width, depth = len(self.rows[0]), len(self.rows)
        self._block("Floor", (width - 1) / 2, (depth - 1) / 2, (width * tile, depth * tile, 0.5), -0.5)
        solid = set("#123e") - {FLAWS.get(flaw), "e" * (flaw != "single_entrance")}
        for y, row in enumerate(self.rows):
            for is_wall, run in groupby(enumerate(row), lambda each: each[1] in solid):
                xs = [x for x, _ in run]
                if is_wall:
                    self._block(f"Wall {xs[0]} {y}", sum(xs) / len(xs), y, (len(xs) * tile, tile, _HEIGHT))
        for x, y in self.tiles("c"):
            self._block(f"Crate {x} {y}", x, y, (1.4, 1.4, 1.2))
        for team, facing in (("red", 0), ("blue", 180)):
            for number, place in enumerate(self.tiles(team[0])):
                if flaw == "spawn_kills" and team == "blue":  # round the corner from red, facing a wall
                    place = (place[0] - 1.5, 12) if number < 2 else (12.5, 12)
                self.sketch.marker(f"spawn_{team}.{number:03}", self.at(*place), yaw + facing)
        for site in "AB":
            self.sketch.marker(f"site_{site}", self.at(*self.tiles(site)[0]))
        if flaw == "player_only_ground":  # a post is too thin for the bots to hop from
            self._block("Shed", 9.1, 5.1, (3, 3, 2.4))
            self._block("Post", 9.1, 5.1 + 2.9 / tile, (0.3, 0.3, 1.2))
        elif flaw == "unbeaten_hold":
            self._bunker(6, 3.6)

    def tiles(self, letter):
        return [(x, y) for y, row in enumerate(self.rows) for x, each in enumerate(row) if each == letter]

    def at(self, x, y, z=0.0):
        """The middle of a tile."""
        cos, sin = math.cos(math.radians(self.yaw)) * self.tile, math.sin(math.radians(self.yaw)) * self.tile
        return x * cos + y * sin, x * sin - y * cos, z

    def _block(self, name, x, y, size, z=0.0):
        self.sketch.box(name, self.at(x, y, z), size, self.yaw)

    def _bunker(self, x, y):
        """A marked hold behind a slit, which looks over site A and down the way in from the south."""
        self.sketch.marker("hold_Bunker", self.at(x, y))
        for name, bottom, top in (("Sill", 0, 1.55), ("Lintel", 1.75, _HEIGHT)):
            self._block(name, x, y + 0.9 / self.tile, (5, 0.3, top - bottom), bottom)
