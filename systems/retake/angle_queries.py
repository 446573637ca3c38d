"""The queries by which a defender picks its hold: one for each style, and one for falling back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from defilade.components import Bomb
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.vectors import turn
from defilade.systems.bot import Bot
from defilade.systems.cover.places import by_chance, distances, to_nearest
from defilade.systems.retake.assignments import Assignment
from defilade.systems.retake.briefing import Briefing, cell_of
from defilade.systems.retake.planning.angles import BOMB, Angles
from defilade.systems.world.line_of_sight import every_pair

_SPREAD = 14.5  # metres from a teammate, beyond which further is no better
_LEASH = (15.0, 26.0)  # metres of walking from the site: for its first holder, and for the rest
_KEEPING = 21.0  # metres, for the first who keeps a bomb, as a defuse is slower than a plant
_FORWARD = 8.0  # metres before an entrance
_ODD = 60.0  # degrees that an enemy must turn
_CROSSING = 50.0  # degrees between two lines of fire
_SAME_FIGHT = 8.0  # metres between two places that are watched
_LONG = 13.0  # metres
_ELSEWHERE = 4.0  # metres from a place that is known to the enemy
_GRACE = 8.0  # metres by which a bot must be at its hold before the enemy can be in view of it


@dataclass(slots=True)
class AngleChoice:
    bot: Bot
    angles: Angles
    held: list[Assignment]  # by the teammates that it knows of
    known_at: Vec3 | None = None  # where the enemy has seen it
    enemies: tuple[Vec3, ...] = ()  # eyes to keep out of the sight of


def angles_on_the_ways_in(choice: AngleChoice) -> Candidates:
    angles, bot = choice.angles, choice.bot
    walks = bot.side.briefing(Briefing).tactical.distances_from(cell_of(bot))[angles.cell]
    notes = {"walk": walks, "range": np.linalg.norm(angles.watched - angles.place, axis=1)}
    return Candidates(np.arange(len(angles.cell)), angles.place, notes)


def within_reach(choice: AngleChoice, places: Candidates) -> Flags:
    return np.asarray(np.isfinite(places.notes["walk"]))


def somewhere_else(choice: AngleChoice, places: Candidates) -> Flags | bool:
    return choice.known_at is None or distances(places, choice.known_at) > _ELSEWHERE


def untaken(choice: AngleChoice, places: Candidates) -> Flags:
    return apart_from_teammates(choice, places) > 4 * choice.bot.shape.radius


@costly
def hidden_from_known_enemies(choice: AngleChoice, places: Candidates) -> Floats | float:
    if not choice.enemies:
        return 0.0
    heads = places.positions + np.array([0, 0, choice.bot.standing_eye_height])
    hidden = choice.bot.sight.hidden(*every_pair(choice.enemies, heads))
    return np.asarray(hidden.reshape(len(choice.enemies), -1).mean(axis=0))


def its_way_needs_watching(choice: AngleChoice, places: Candidates) -> Floats:
    angles = choice.angles
    holders = [
        sum((each.site, each.order) == (lane.site.name, lane.order) for each in choice.held)
        for lane in angles.lanes
    ]
    need = np.append(angles.likelihood / (1 + np.array(holders)) ** 1.5, 0.0)
    return np.asarray(need[angles.lane[places.ids]])


def apart_from_teammates(choice: AngleChoice, places: Candidates) -> Floats:
    return to_nearest(places, [each.place for each in choice.held if each.place], _SPREAD)


def suits_its_gun(choice: AngleChoice, places: Candidates) -> Floats:
    """Less for each doubling or halving of its first weapon's best range."""
    bot = choice.bot
    gun = bot.settings.weapons[bot.inventory.weapons[0].name] if bot.inventory.weapons else bot.gun
    return np.asarray(-np.abs(np.log2(places.notes["range"] / gun.best_range)))


def safe_from_the_side(choice: AngleChoice, places: Candidates) -> Floats:
    return -choice.angles.flanks[places.ids]


def by_cover(choice: AngleChoice, places: Candidates) -> Floats:
    return choice.angles.covered[places.ids]


def out_of_the_way(choice: AngleChoice, places: Candidates) -> Flags:
    return ~choice.angles.in_the_way[places.ids]


def short_walk(choice: AngleChoice, places: Candidates) -> Floats:
    return np.asarray(-places.notes["walk"])


def there_first(choice: AngleChoice, places: Candidates) -> Floats:
    """Less for each metre that it would still have to go when the enemy could be in view.

    In a given start the enemy could be anywhere.
    """
    bot = choice.bot
    run = (bot.now - bot.side.state.began_at) * bot.shape.run_speed
    lead = np.maximum(choice.angles.walked[places.ids] - run - _GRACE, 0) * (not bot.settings.starts)
    return np.asarray(np.minimum(lead - places.notes["walk"], 0))


def near_enough_to_the_site(choice: AngleChoice, places: Candidates) -> Floats | float:
    """To stop a plant or a defuse. Once a teammate is that near, the rest may be further off."""
    site, tactical = choice.angles.lanes[0].site, choice.bot.side.briefing(Briefing).tactical
    if site is not choice.angles.lanes[-1].site:
        return 0.0
    anchors = (site.metres_to_bomb[tactical.cell_at(each.place)] for each in choice.held if each.place)
    first = _KEEPING if _bomb_to_keep(choice) else _LEASH[0]
    leash = _LEASH[1] if any(metres <= first for metres in anchors) else first
    return np.asarray(np.minimum(leash - site.metres_to_bomb[choice.angles.cell[places.ids]], 0))


def clear_of_the_bomb(choice: AngleChoice, places: Candidates) -> Floats | float:
    """Once it is planted, the enemy's aim and its grenades go there first."""
    bomb = _bomb_to_keep(choice)
    return np.minimum(distances(places, bomb), _LONG) if bomb else 0.0


def near_enough_to_trade(choice: AngleChoice, places: Candidates) -> Floats | float:
    """Less for each metre too far from those who hold the same site, who could be picked off one by one."""
    name = choice.angles.lanes[0].site.name
    others = [each.place for each in choice.held if each.place and each.site == name]
    return np.minimum(_SPREAD - to_nearest(places, others), 0) if others else 0.0


def _bomb_to_keep(choice: AngleChoice) -> Vec3 | None:
    """Where it is planted, or where the bot's own team is about to plant it."""
    side, bomb = choice.bot.side, choice.bot.side.objective(Bomb)
    if bomb.planted:
        return bomb.position
    return choice.angles.lanes[0].site.position if side.name == bomb.planters else None


def forward(choice: AngleChoice, places: Candidates) -> Flags:
    looks_far_out = choice.angles.early[places.ids] > _FORWARD + places.notes["range"] / 2
    return np.asarray(off_the_site(choice, places) & looks_far_out)


def off_the_site(choice: AngleChoice, places: Candidates) -> Flags:
    return np.asarray(~choice.angles.lanes[0].site.inside[choice.angles.cell[places.ids]])


def at_an_odd_angle(choice: AngleChoice, places: Candidates) -> Flags:
    return np.asarray((choice.angles.turn[places.ids] > _ODD) & (choice.angles.covered[places.ids] == 0))


def in_a_crossfire(choice: AngleChoice, places: Candidates) -> Flags:
    watched, crossing = choice.angles.watched[places.ids], np.zeros(len(places), np.bool_)
    for place, mark in ((each.place, each.watch) for each in choice.held if each.place and each.watch):
        own, theirs = (
            np.degrees(np.arctan2(*(at - watched).T[:2])) for at in (places.positions, np.array(place))
        )
        is_same_fight = np.linalg.norm(watched - mark, axis=1) < _SAME_FIGHT
        crossing |= is_same_fight & (np.abs(turn(own, theirs)) > _CROSSING)
    return crossing


def on_the_bomb(choice: AngleChoice, places: Candidates) -> Flags:
    return np.asarray(choice.angles.lane[places.ids] == BOMB)


def at_long_range_on_the_bomb(choice: AngleChoice, places: Candidates) -> Flags:
    return np.asarray(on_the_bomb(choice, places) & (places.notes["range"] > _LONG))


def from_cover(choice: AngleChoice, places: Candidates) -> Flags:
    return np.asarray(choice.angles.covered[places.ids] > 0)


def far_from_known_enemies(choice: AngleChoice, places: Candidates) -> Floats:
    return to_nearest(places, choice.enemies, 2 * _LONG)


# The weights are in metres from the nearest teammate.
any_hold = PositionQuery(
    angles_on_the_ways_in,
    require=[within_reach, somewhere_else, untaken],
    prefer={
        its_way_needs_watching: 14,
        apart_from_teammates: 1.8,
        suits_its_gun: 11,
        safe_from_the_side: 4,
        by_cover: 2,
        out_of_the_way: 4,
        short_walk: 0.1,
        there_first: 0.35,
        near_enough_to_the_site: 1.2,
        clear_of_the_bomb: 0.9,
        near_enough_to_trade: 0.4,
        by_chance: 6,
        hidden_from_known_enemies: 12,
    },
    name="a hold",
    batch=48,
)
STYLES: dict[str, Callable[[AngleChoice, Candidates], Flags]] = {
    style.__name__.replace("_", " "): style
    for style in (
        forward,
        off_the_site,
        at_an_odd_angle,
        in_a_crossfire,
        at_long_range_on_the_bomb,
        from_cover,
    )
}
HOLDS = {name: any_hold.plus(prefer={style: 9}) for name, style in STYLES.items()}
another_hold = any_hold.plus(prefer={short_walk: 0.8, its_way_needs_watching: 6, apart_from_teammates: 1.3})
next_hold = any_hold.plus(prefer={short_walk: 0.45, there_first: 0})
fallback_hold = another_hold.plus(
    prefer={its_way_needs_watching: 0, on_the_bomb: 10, far_from_known_enemies: 0.6, short_walk: 0.3}
)
