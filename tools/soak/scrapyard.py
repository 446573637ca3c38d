"""A seeded level that nobody designed: walls, platforms, stairs, low roofs and every kind of prop."""

from defilade.engine.importing import Sketch
from defilade.engine.streams import Stream

_GROUND_PER_THING = 45  # m²
_THINGS: tuple[tuple[str, tuple[float, float, float], str], ...] = (
    ("Wall", (6, 0.3, 2.6), "rock"),
    ("Wall", (4, 0.1, 2.6), "rock"),
    ("Low wall", (3, 0.5, 1.25), "rock"),
    ("Low wall", (4, 0.5, 1.25), "rock"),
    ("House", (6, 5, 3.2), "rock"),
    ("Crate", (1.4, 1.4, 1.25), "crate"),
    ("Bush", (2, 1.5, 1.4), "bush"),
    ("Fence", (4, 0.1, 1.5), "fence"),
    ("Barrel", (0.7, 0.7, 1.1), "barrel"),
    ("Van", (4, 1.8, 1.9), "vehicle"),
)


def scrapyard(seed: int, side: float | None = None) -> Sketch:
    random = Stream.named(seed, "scrapyard")
    width, depth = (side or random.uniform(30, 55) for _ in range(2))
    level = Sketch(f"scrapyard-{seed}").floor(width, depth)
    for number in range(round(width * depth / _GROUND_PER_THING)):
        x, y = random.uniform(-0.42, 0.42) * width, random.uniform(-0.42, 0.42) * depth
        if number % 14 == 12:
            level.box("Platform", (x, y, 0), (4, 4, 2)).stairs("Stairs", (x, y - 4, 0), (2, 4, 2))
        elif number % 14 == 13:
            level.box("Low roof", (x, y, 1.3), (3, 3, 0.3))
        else:
            name, size, surface = random.choice(_THINGS)
            level.box(name, (x, y, 0), size, random.uniform(0, 180), surface=surface)
    return level
