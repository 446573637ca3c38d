"""Debug layers for what every bot does: its path, its cover, its beliefs and where it looks."""

from collections.abc import Iterator
from functools import partial

from defilade.components import NO_SPOT, NOBODY
from defilade.engine.debug_draw import (
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PURPLE,
    WHITE,
    YELLOW,
    DebugDraw,
    DebugLayer,
)
from defilade.engine.navigation.crowd import Progress
from defilade.engine.vectors import raised
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.scanning import ATTENTION, danger_cells
from defilade.systems.cover.from_sight import LAST_FAN, cover_from_sight
from defilade.systems.knowledge.possible_positions import POSSIBLE

_SOURCES = {"sight": YELLOW, "sound": PURPLE, "radio": GREEN, "hit": ORANGE, "sense": WHITE}
VERDICT_COLOURS = {"chosen": GREEN, "outscored": YELLOW, "not tested": GREY, "rejected": PURPLE}
_MOST_DRAWN = 40  # bots
_FAN_SHOWN = 1.5  # seconds
_LIFT = 0.15  # metres above the ground
_MOST_DOTS = 1500  # of one set; a larger one is thinned
_DOT = 0.3  # metres
_SLOTS = 3  # each enemy's dots have their own place in a cell, of this many by this many


def add_overlays(arena: Arena) -> None:
    for name, title, draw, legend in (
        (
            "paths",
            "Paths",
            _paths,
            {side.name: arena.settings.team_colour(side.name) for side in arena.sides},
        ),
        (
            "claims",
            "Cover claims",
            _claims,
            {"hidden": GREEN, "peeking or on the way": YELLOW, "threat": GREY},
        ),
        ("beliefs", "What bots believe", _beliefs, _SOURCES),
        ("fan", "Cover from sight", _fans, {"ray": WHITE, **VERDICT_COLOURS}),
        ("danger", "Danger cells", _danger, {"danger cell": PURPLE, "being watched": YELLOW}),
        ("possible", "Possible enemy positions", _possible, {"one enemy": ORANGE, "not yet sensed": GREY}),
    ):
        arena.add_layer(DebugLayer(name, title, partial(draw, arena), legend))


def shown_bots(arena: Arena, draw: DebugDraw) -> Iterator[Bot]:
    """The selected bot, or else the first few that are alive."""
    selected = arena.bots.get(draw.focus or 0)
    return (bot for bot in ([selected] if selected else arena.rows[:_MOST_DRAWN]) if bot.alive)


def _paths(arena: Arena, draw: DebugDraw) -> None:
    for bot in shown_bots(arena, draw):
        if bot.steering.progress == Progress.MOVING:
            rest = arena.level.navmesh.path(bot.steering.ahead, bot.steering.goal, bot.kind.area_costs).points
            draw.line(
                [raised(point, 0.1) for point in (bot.position, *rest)], arena.settings.team_colour(bot.team)
            )
            draw.points([bot.steering.goal], arena.settings.team_colour(bot.team))


def _claims(arena: Arena, draw: DebugDraw) -> None:
    for bot in shown_bots(arena, draw):
        if bot.claim.spot != NO_SPOT:
            draw.circle(raised(bot.claim.position, 0.1), 0.5, GREEN if bot.claim.hidden else YELLOW)
            draw.line([raised(bot.claim.position, 0.8), bot.claim.threat], GREY)


def _beliefs(arena: Arena, draw: DebugDraw) -> None:
    for bot in shown_bots(arena, draw):
        for contact in bot.memory.contacts.values():
            colour = _SOURCES[contact.source]
            draw.line([bot.eye, contact.eye], colour)
            draw.circle(raised(contact.position, 0.1), max(contact.error, 0.5), colour)


def _fans(arena: Arena, draw: DebugDraw) -> None:
    for bot in shown_bots(arena, draw):
        query = bot.mind.query
        if query and query.name == cover_from_sight.name and bot.now - bot.mind.queried_at < _FAN_SHOWN:
            origin, *ends = bot.blackboard[LAST_FAN]
            for end in ends:
                draw.line([origin, end], WHITE)
            for verdict in query.explain():
                colour = VERDICT_COLOURS.get(verdict.outcome, PURPLE)
                draw.points([verdict.position], colour, 0.4)
                draw.label(raised(verdict.position, 0.6), verdict.outcome.replace("_", " "), colour)


def _danger(arena: Arena, draw: DebugDraw) -> None:
    positions = arena.built.tactical.positions
    for bot in shown_bots(arena, draw):
        draw.points(positions[danger_cells(bot)] + (0, 0, _LIFT), PURPLE, _DOT)
        attention = bot.blackboard[ATTENTION]
        if attention.point and attention.point == bot.mind.intent.watch:
            draw.line([bot.eye, attention.point], YELLOW)
            draw.points([attention.point], YELLOW)


def _possible(arena: Arena, draw: DebugDraw) -> None:
    """As the selected bot's team believes, or else red, once it keeps them."""
    selected = arena.bots.get(draw.focus or 0)
    side = selected.side if selected else arena.sides[0]
    sets, tactical = side.state.internals[POSSIBLE], arena.built.tactical
    if sets is None:
        return
    for enemy in dict.fromkeys(each if each in sets.owners else NOBODY for each in side.enemies_left):
        slot = 0 if enemy == NOBODY else 1 + arena.bots[enemy].soldier.number % (_SLOTS**2 - 1)
        across, along = (_DOT * ((place + 1) % _SLOTS - 1) for place in divmod(slot, _SLOTS))
        cells = sets.of(enemy, side.now).nonzero()[0]
        shown = tactical.positions[cells[:: len(cells) // _MOST_DOTS + 1]] + (across, along, _LIFT)
        draw.points(shown, PALETTE[(slot - 1) % len(PALETTE)] if slot else GREY, _DOT)
