"""The trace: a header, then each tick's events and the state of every living bot, as JSON Lines."""

import json
from collections.abc import Iterable
from typing import Any

from defilade.components import NO_SPOT
from defilade.engine.settings import named
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.signals import Event
from defilade.systems.world.movement import is_walking

TRACE_FORMAT = 1
_DECIMALS = 4


def header(arena: Arena) -> dict[str, Any]:
    settings = arena.settings
    kinds = [named(settings.kinds, kind) for kind in settings.fielded_kinds()]
    shapes = [bot.shape for bot in arena.rows] or [named(settings.bodies, kind.body) for kind in kinds]
    return {
        "type": "header",
        "format": TRACE_FORMAT,
        "tick_rate": settings.tick_rate,
        "seed": arena.world.seed,
        "body": {"radius": min(s.radius for s in shapes), "run_speed": max(s.run_speed for s in shapes)},
    }


def tick_records(arena: Arena) -> list[dict[str, Any]]:
    """The events of the last tick, then its state."""
    t = round(arena.world.time, _DECIMALS)
    events = [
        {"type": "event", "t": t, "name": signal.name, **rounded(signal.fields())}
        for signal in arena.world.signals.delivered
        if isinstance(signal, Event)
    ]
    walking = is_walking(arena.table)
    return [
        *events,
        {"type": "tick", "t": t, "bots": [_state(b, walking[b.row]) for b in arena.rows if b.alive]},
    ]


def json_lines(records: Iterable[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()


def _state(bot: Bot, walking: bool) -> dict[str, Any]:
    steering, claim = bot.steering, bot.claim
    cover = None
    if claim.spot != NO_SPOT:
        cover = {"id": claim.spot, "pos": claim.position, "threat": claim.threat, "hidden": claim.hidden}
    state = {
        "id": bot.id,
        "team": bot.team,
        "pos": bot.position,
        "eye": bot.eye,
        "yaw": bot.transform.yaw,
        "pitch": bot.transform.pitch,
        "crouched": bot.body.crouched,
        "airborne": bot.body.airborne,
        "health": bot.health.current,
        "state": bot.mind.state,
        "goal": steering.goal if walking else None,
        "cover": cover,
    }
    if bot.body.using:
        state["using"] = bot.body.using
    return rounded(state)  # type: ignore[no-any-return]


def rounded(value: Any) -> Any:
    """As the trace writes it: plain data, with four decimals."""
    if isinstance(value, float):
        return round(float(value), _DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
    if isinstance(value, tuple | list):
        return [rounded(item) for item in value]
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return rounded(value.tolist()) if hasattr(value, "tolist") else value
