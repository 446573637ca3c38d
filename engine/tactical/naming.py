"""Says what kind of place each region is, and names the automatic ones for callouts."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.tactical.zoning import Floor

__all__ = ["RegionKind", "describe"]

RegionKind: TypeAlias = Literal["room", "corridor", "open"]

CORRIDOR_WIDTH = 6.5  # metres, at most
CORRIDOR_LENGTH = 2.0  # times its width, at least
HALL_AREA = 150.0  # m²
RAMP_RISE = 2.2  # metres
UPSTAIRS = 2.2  # metres above or below the level's usual floor
MIDDLE = 0.3  # of the way from the level's centre to its edge
MOST_BY_COMPASS = 48  # regions; a level with more uses grid references, as on a street map
MAP_SQUARES = 26  # along a side at most, one for each letter
OTHER_WORDS = {  # for a second and a third place that would have the same name
    "Yard": ("Court", "Square", "Plaza"),
    "Alley": ("Lane", "Path"),
    "Corridor": ("Passage", "Hallway"),
    "Room": ("Chamber", "Annex"),
    "Hall": ("Lobby", "Atrium"),
    "Terrace": ("Deck", "Platform"),
    "Ledge": ("Walkway", "Catwalk"),
    "Ramp": ("Slope", "Climb"),
}
COMPASS = (
    ("Southwest", "South", "Southeast"),
    ("West", "Mid", "East"),
    ("Northwest", "North", "Northeast"),
)


def describe(
    floor: Floor, region_of: Ints, roofed: Flags, given: Sequence[str]
) -> tuple[list[str], list[RegionKind]]:
    """Return every region's name and kind. The first regions keep their `given` names."""
    area = np.bincount(region_of, floor.areas)

    def mean(values: Floats | Flags) -> Floats:
        return np.bincount(region_of, floor.areas * values) / area

    def most(values: Floats) -> Floats:
        greatest = np.full(len(area), -np.inf)
        np.maximum.at(greatest, region_of, values)
        return greatest

    width, heights = 2 * most(floor.clearance), floor.positions[:, 2]
    span = np.hypot(*(most(axis) + most(-axis) for axis in floor.positions.T[:2]))
    narrow, indoors = (width <= CORRIDOR_WIDTH) & (span >= CORRIDOR_LENGTH * width), mean(roofed) > 0.5
    kinds: list[RegionKind] = [
        "corridor" if thin else "room" if inside else "open"
        for thin, inside in zip(narrow, indoors, strict=True)
    ]
    storey = mean(heights) - np.median(heights)
    nouns = np.select(
        [
            narrow & (most(heights) + most(-heights) >= RAMP_RISE),
            narrow & indoors,
            narrow & (storey > UPSTAIRS),
            narrow,
            indoors & (area >= HALL_AREA),
            indoors,
            storey > UPSTAIRS,
        ],
        ["Ramp", "Corridor", "Ledge", "Alley", "Hall", "Room", "Terrace"],
        "Yard",
    )
    floors = np.select([indoors & (storey > UPSTAIRS), storey < -UPSTAIRS], ["Upper ", "Lower "], "")
    low, high = floor.positions[:, :2].min(axis=0), floor.positions[:, :2].max(axis=0)
    places = (np.column_stack([mean(axis) for axis in floor.positions.T[:2]]) - low) / (high - low + 1e-9)
    titles = _titles(places, floors.tolist(), nouns.tolist())
    return _unique(titles[len(given) :], given), kinds


def _titles(places: Floats, floors: list[str], nouns: list[str]) -> list[str]:
    """`places` run from 0 to 1 across the level."""
    if len(places) <= MOST_BY_COMPASS:
        thirds = np.digitize(2 * places - 1, (-MIDDLE, MIDDLE)).tolist()
        return [f"{up}{COMPASS[y][x]} {noun}" for (x, y), up, noun in zip(thirds, floors, nouns, strict=True)]
    side = min(int(np.sqrt(len(places))) + 1, MAP_SQUARES)
    squares = np.clip(places * side, 0, side - 1).astype(int).tolist()
    return [
        f"{up}{noun} {chr(ord('A') + x)}{side - y}"
        for (x, y), up, noun in zip(squares, floors, nouns, strict=True)
    ]


def _unique(titles: Sequence[str], given: Sequence[str]) -> list[str]:
    names, taken, seen = list(given), {name.casefold() for name in given}, Counter[str]()
    for title in titles:
        place, _, noun = title.rpartition(" ")
        choices = [title, *(f"{place} {word}" for word in OTHER_WORDS.get(noun, ()))]
        name = next((choice for choice in choices if choice.casefold() not in taken), title)
        while name.casefold() in taken:
            seen[title] += 1
            name = f"{title}{'-' if title[-1].isdigit() else ' '}{seen[title] + 1}"
        taken.add(name.casefold())
        names.append(name)
    return names
