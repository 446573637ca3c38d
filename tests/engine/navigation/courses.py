"""Obstacle courses by chance, and a player who tries to get along them."""

import math

import numpy as np

from defilade.engine.importing import Sketch
from defilade.engine.navigation.crowd import Bodies, Crowd

WIDTH = 5.0  # metres between the side walls
BAY = 7.0  # metres of the course for each obstacle


class Course:
    """A walled lane along its own X, turned and shifted by chance. Each obstacle has one way past, at `y`."""

    def __init__(self, seed, kinds, harder=None):
        self.rng = rng = np.random.default_rng(seed)
        self.yaw, self.origin = rng.uniform(0, 360), rng.uniform(-7, 7, 3)
        self.sketch, self.ways, self.notes = Sketch(f"course{seed}.glb"), [], []
        self.floor(-4, 0)
        for bay, kind in enumerate(kinds):
            x, y = bay * BAY, rng.uniform(-1.2, 1.2)
            self.harder = (harder or {}).get(kind, 0)  # metres higher, wider to jump, or tighter
            sizes = getattr(self, kind)(x, y)
            self.ways.append((x, y))
            self.notes.append((kind, *np.round(sizes, 2).tolist()))
        length = len(kinds) * BAY
        self.floor(length, length + 4)
        for side in (-1, 1):
            self.box("Side", -4, length + 4, side * WIDTH / 2, side * (WIDTH / 2 + 0.3), -12, 6)
        self.start, self.end = self.at(-2.5, 0), self.at(length + 2.5, 0)
        self.sketch.marker("spawn_red", self.start).marker("spawn_blue", self.end)

    def at(self, x, y, z=0.0):
        c, s = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        return tuple((self.origin + np.array([c * x - s * y, s * x + c * y, z])).tolist())

    def box(self, name, x0, x1, y0, y1, z0, z1, **marks):
        size = abs(x1 - x0), abs(y1 - y0), z1 - z0
        self.sketch.box(name, self.at((x0 + x1) / 2, (y0 + y1) / 2, z0), size, self.yaw, **marks)

    def floor(self, x0, x1):
        self.box("Floor", x0, x1, -WIDTH / 2, WIDTH / 2, -0.3, 0)

    def hole(self, x, y, depth, width, sill, top):
        """A wall with an opening in it."""
        self.floor(x, x + BAY)
        width, sill = width - self.harder, sill and sill + self.harder
        top -= self.harder
        x0, x1 = x + (BAY - depth) / 2, x + (BAY + depth) / 2
        self.box("Jamb", x0, x1, -WIDTH / 2, y - width / 2, 0, 6)
        self.box("Jamb", x0, x1, y + width / 2, WIDTH / 2, 0, 6)
        self.box("Lintel", x0, x1, y - width / 2, y + width / 2, top, 6)
        if sill:
            self.box("Sill", x0, x1, y - width / 2, y + width / 2, 0, sill)
        return depth, width, sill, top

    def barrier(self, x, _):
        depth, height = (
            self.rng.choice([0.05, 0.3, 1.0, 2.5]) * self.rng.uniform(0.6, 1.2),
            self.rng.uniform(0.3, 1.8),
        )
        self.floor(x, x + BAY)
        self.box("Barrier", x + 2, x + 2 + depth, -WIDTH / 2, WIDTH / 2, 0, height + self.harder)
        return depth, height

    def railing(self, x, _):
        height = self.rng.uniform(0.5, 1.3)
        self.floor(x, x + BAY)
        self.box("Rail", x + 3, x + 3.06, -WIDTH / 2, WIDTH / 2, height - 0.06, height)
        return (height,)

    def doorway(self, x, y):
        return self.hole(x, y, self.rng.uniform(0.05, 1), self.rng.uniform(0.6, 1.1), 0, 2.1)

    def vent(self, x, y):
        sill = self.rng.choice([0, 0, self.rng.uniform(0.1, 1.2)])
        return self.hole(
            x, y, self.rng.uniform(1, 4), self.rng.uniform(0.7, 1.2), sill, sill + self.rng.uniform(1, 1.5)
        )

    def window(self, x, y):
        sill = self.rng.uniform(0.3, 1.7)
        return self.hole(
            x,
            y,
            self.rng.uniform(0.1, 0.6),
            self.rng.uniform(0.7, 1.8),
            sill,
            sill + self.rng.uniform(1, 1.8),
        )

    def banks(self, x, span):
        self.floor(x, x + (BAY - span) / 2)
        self.floor(x + (BAY + span) / 2, x + BAY)
        return x + (BAY - span) / 2

    def gap(self, x, _):
        self.banks(x, span := self.rng.uniform(0.1, 5) + self.harder)
        return (span,)

    def ledge(self, x, _):
        """A gap with a higher bank beyond it."""
        span, rise = self.rng.uniform(0.6, 4), self.rng.uniform(0.3, 1.7)
        far = self.banks(x, span + self.harder) + span + self.harder
        self.box("Ledge", far, far + 1.2, -WIDTH / 2, WIDTH / 2, 0, rise + self.harder / 3)
        return span, rise

    def plank(self, x, y):
        bank, width, top = self.banks(x, 5.5), self.rng.uniform(0.2, 0.9), self.rng.choice([0, 0.05, 0.2])
        self.box("Plank", bank - 0.2, bank + 5.7, y - width / 2, y + width / 2, top - 0.05, top)
        return width, top

    def slats(self, x, y):
        bank = self.banks(x, 5.5)
        width, slat, gap = self.rng.uniform(0.6, 2), self.rng.uniform(0.1, 0.4), self.rng.uniform(0.02, 0.4)
        for start in np.arange(bank, bank + 5.5, slat + gap):
            self.box("Slat", start, start + slat, y - width / 2, y + width / 2, -0.04, 0)
        return width, slat, gap


KINDS = ("barrier", "railing", "doorway", "vent", "window", "gap", "plank", "slats", "ledge")


def player_crosses(course, level):
    """Whether the player's own mover gets past every obstacle: walking, crawling or jumping."""
    crowd = Crowd(level.navmesh, level.physics)
    styles = [(None, False), (None, True), *((lead, False) for lead in np.arange(0.2, 3.6, 0.2))]
    return all(any(_tries(crowd, course, x, y, *style) for style in styles) for x, y in course.ways)


def _tries(crowd, course, x, y, jump_at, crawl):
    body, start = Bodies.blank(1), np.array(course.at(x - 1.5, y))
    ahead = np.subtract(course.at(1, 0), course.at(0, 0))
    body.active[0], body.free[0], body.steered[0] = True, True, False
    crowd.place(body, 0, tuple(start))
    jumped, stuck = False, 0
    while stuck < 12 and body.position[0, 2] > start[2] - 1:
        gone = (body.position[0] - start) @ ahead
        if gone > BAY + 1.5:
            return not body.airborne[0] or body.position[0, 2] >= start[2]
        wanted = start + ahead * (gone + 1) - body.position[0]
        body.move[0] = wanted[:2] / np.linalg.norm(wanted[:2])
        body.jump[0] = jump_at is not None and not jumped and (gone - 1.5 >= jump_at or stuck > 2)
        body.crouch[0], jumped = crawl or jumped, jumped or body.jump[0]
        crowd.move(body, 1 / 30)
        stuck = stuck + 1 if (body.position[0] - start) @ ahead < gone + 0.01 else 0
    return False
