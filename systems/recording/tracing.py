"""The trace of a recorded match, from stored data alone: the same bytes that the match itself wrote."""

from pathlib import Path
from typing import Any

from defilade.components import NO_SPOT
from defilade.components.body import USES
from defilade.engine.files import atomic_writer
from defilade.systems.match.trace import json_lines, rounded
from defilade.systems.recording.chunk import reading
from defilade.systems.recording.frame import KEYS, Frame
from defilade.systems.recording.packing import column_steps, whole_numbers
from defilade.systems.recording.recording import Recording

_STEPS = column_steps()


def write_trace(recording: Recording, path: str | Path) -> None:
    with atomic_writer(Path(path)) as stream, reading(recording.source):
        stream.write(json_lines([recording.trace_header]))
        for frame in recording.frames():
            stream.write(json_lines(_records(frame)))


def _records(frame: Frame) -> list[dict[str, Any]]:
    t = rounded(frame.time)
    events = [{"type": "event", "t": t, "name": event.name, **event.fields} for event in frame.events]
    rows = (whole_numbers(frame.values, _STEPS) / _STEPS).tolist()
    bots = [_state(frame, row, values) for row, values in enumerate(rows) if values[KEYS["alive"]]]
    return [*events, {"type": "tick", "t": t, "bots": bots}]


def _state(frame: Frame, row: int, values: list[float]) -> dict[str, Any]:
    held: dict[str, Any] = {name: values[key] for name, key in KEYS.items()}
    cover = {
        "id": int(held["cover_spot"]),
        "pos": held["cover_position"],
        "threat": held["cover_threat"],
        "hidden": bool(held["hidden"]),
    }
    using = {"using": USES[int(held["using"])]} if held["using"] else {}
    return {
        "id": frame.roster.ids[row],
        "team": frame.roster.sides[frame.roster.teams[row]].name,
        "pos": held["position"],
        "eye": [*held["position"][:2], held["eye_z"]],
        "yaw": held["yaw"],
        "pitch": held["pitch"],
        "crouched": bool(held["crouched"]),
        "airborne": bool(held["airborne"]),
        "health": held["health"],
        "state": frame.states[row],
        "goal": held["goal"] if held["has_goal"] else None,
        "cover": None if cover["id"] == NO_SPOT else cover,
        **using,
    }
