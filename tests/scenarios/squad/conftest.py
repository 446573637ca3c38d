"""The ground that the squad scenarios are fought over, and the squad that fights them."""

import pytest

from defilade.tools.testing import Sketch

LOW, HIGH = 1.25, 2.6


@pytest.fixture
def field():
    """A low wall at the origin for the target, with cover before it and tall blocks to either side."""
    level = Sketch().floor(56, 64, at=(0, -8, 0)).box("Nest", (0, -1, 0), (3, 0.5, LOW))
    for x, y in ((-3, -13), (3, -13), (-2, -22), (4, -22), (-4, -31), (2, -31)):
        level.box("Barrier", (x, y, 0), (2.5, 0.5, LOW))
    for side in (-1, 1):
        level.box("Block", (side * 12, -8, 0), (1, 12, HIGH)).box("Block", (side * 9, -19, 0), (5, 1, HIGH))
        level.box("Block", (side * 10, 8, 0), (1, 4, HIGH))
    return level


@pytest.fixture
def attack():
    """Sets a squad against a target that stands, shoots at nothing, and cannot be hurt."""

    def place(s, count=4, at=(0, -26), target=(0, 0), **options):
        options = {"frozen": True, "invulnerable": True} | options
        enemy = s.spawn("blue", at=target, facing=at, **options)
        row = [(at[0] + 2 * (number - (count - 1) / 2), at[1]) for number in range(count)]
        return [s.spawn("red", at=place, facing=enemy, invulnerable=True) for place in row], enemy

    return place
