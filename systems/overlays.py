"""Debug layers for what every bot does: its path, its cover, its beliefs and its last position query."""

from collections.abc import Iterator
from functools import partial

from defilade.components import NO_SPOT
from defilade.engine.debug_draw import (
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    DebugDraw,
    DebugLayer,
)
from defilade.engine.navigation.crowd import Progress
from defilade.engine.vectors import raised
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.cover.from_sight import LAST_FAN, cover_from_sight

TEAM_COLOURS = {"red": VERMILION, "blue": SKY}
_SOURCES = {"sight": YELLOW, "sound": PURPLE, "radio": GREEN, "hit": ORANGE}
VERDICT_COLOURS = {"chosen": GREEN, "outscored": YELLOW, "not tested": GREY, "rejected": PURPLE}
_MOST_DRAWN = 40  # bots
_FAN_SHOWN = 1.5  # seconds


def add_overlays(arena: Arena) -> None:
    for name, title, draw, legend in (
        ("paths", "Paths", _paths, TEAM_COLOURS),
        (
            "claims",
            "Cover claims",
            _claims,
            {"hidden": GREEN, "peeking or on the way": YELLOW, "threat": GREY},
        ),
        ("beliefs", "What bots believe", _beliefs, _SOURCES),
        ("fan", "Cover from sight", _fans, {"ray": WHITE, **VERDICT_COLOURS}),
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
            draw.line([raised(point, 0.1) for point in (bot.position, *rest)], TEAM_COLOURS[bot.team])
            draw.points([bot.steering.goal], TEAM_COLOURS[bot.team])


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
