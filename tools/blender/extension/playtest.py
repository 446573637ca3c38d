"""A playtest's findings and heat maps, listed in the panel and drawn over the level."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from mathutils import Vector

from . import commands, overlay
from .settings import findings

FORMAT = 1
HEAT_MAPS = {"presence": "Time Spent", "contacts": "First Sightings", "kills": "Kills", "deaths": "Deaths"}
HEAT_BANDS = ("Heat 1", "Heat 2", "Heat 3", "Heat 4", "Heat 5")
HOTTEST = 0.98  # the quantile of a heat map from which cells are in the top band
EYES = Vector((0, 0, 1.65))  # metres above the ground, at which a line is drawn
LINE_WIDTH, DOT_WIDTH, PIN_WIDTH, PIN_HEIGHT = 0.16, 0.5, 1.2, 3.0  # metres
SQUARE = [Vector((x, y, 0)) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def start_playtest(level: Path, scene: Any) -> None:
    settings, scene_name = scene.defilade_settings, scene.name

    def finish(outcome: commands.CommandResult) -> None:
        if scene_name in bpy.data.scenes:
            _take(outcome.output, outcome.complaint, bpy.data.scenes[scene_name])

    options = ["--json", "--mode", settings.mode, "--matches", str(settings.matches)]
    commands.start(["playtest", str(level), *options], finish)


def _take(text: str | bytes, complaint: str, scene: Any) -> bool:
    """Show the JSON of a playtest, or else the complaint."""
    found = findings()
    try:
        document = json.loads(text)
        if document.get("format", FORMAT) != FORMAT:
            found.failure = overlay.OUT_OF_DATE
            return False
        found.failure, found.heat = "", json.dumps(document["heat"])
        list_findings(document["findings"], found.playtest)
        found.drawn, found.played = json.dumps(document["findings"]), len(document["seeds"])
        draw(scene, "presence")
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError):
        found.playtest.clear()
        found.failure, found.heat, found.drawn, found.played = complaint, "", "", 0
        return False
    return True


def list_findings(listed: list[dict[str, Any]], rows: Any) -> None:
    rows.clear()
    for finding in listed:
        row = rows.add()
        row.severity, row.message = "finding", f"{finding['message']} {finding['cure']}"
        row.node, row.has_position, row.position = finding["node"] or "", True, finding["position"]


def draw(scene: Any, heat_map: str = "") -> None:
    """The findings of the last playtest or check, over one of the heat maps or none."""
    found = findings()
    meshes = {"Findings": _finding_faces(json.loads(found.drawn or "[]"))}
    if heat := heat_map in HEAT_MAPS and json.loads(found.heat or "{}"):
        meshes |= _heat_faces(heat[heat_map], heat["cell_size"])
    overlay.draw(scene, overlay.PLAYTEST, {name: _mesh(faces) for name, faces in meshes.items()})


def _finding_faces(listed: list[dict[str, Any]]) -> list[list[Vector]]:
    faces = []
    for finding in listed:
        foot = Vector(finding["position"])
        top = [foot + corner * PIN_WIDTH + Vector((0, 0, PIN_HEIGHT)) for corner in SQUARE]
        faces += [top, *([foot, top[side], top[side - 1]] for side in range(4))]
        faces += [_tile(Vector(at) + Vector((0, 0, overlay.LIFT)), DOT_WIDTH) for at in finding["area"]]
        line = [Vector(point) + EYES for point in finding["line"]]
        for start, end in pairwise(line):
            for way in ((end - start).cross(EYES), EYES):
                side = way.normalized() * LINE_WIDTH / 2
                faces.append([start - side, end - side, end + side, start + side])
    return faces


def _heat_faces(rows: list[list[float]], size: float) -> dict[str, list[list[Vector]]]:
    bands: dict[str, list[list[Vector]]] = {name: [] for name in HEAT_BANDS}
    weights = sorted(row[3] for row in rows if row[3] > 0) or [1.0]
    peak = max(weights[int(HOTTEST * (len(weights) - 1))], 4 * weights[0])
    for *place, weight in rows:
        band = min(int((weight / peak) ** 0.5 * len(HEAT_BANDS)), len(HEAT_BANDS) - 1)
        bands[HEAT_BANDS[band]].append(_tile(Vector(place), size))
    return bands


def _tile(middle: Vector, width: float) -> list[Vector]:
    return [middle + corner * width for corner in SQUARE]


def _mesh(faces: list[list[Vector]]) -> tuple[list[Any], list[Any]]:
    vertices: list[Any] = []
    indices = []
    for face in faces:
        indices.append(range(len(vertices), len(vertices) + len(face)))
        vertices += face
    return vertices, indices


class OpenPlaytest(bpy.types.Operator):
    """Show the findings and heat maps of a file that defilade playtest --json wrote"""

    bl_idname = "defilade.open_playtest"
    bl_label = "Open Playtest"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        path = Path(bpy.path.abspath(self.filepath))
        complaint = (
            f"{path.name} does not hold a playtest's heat maps and findings. "
            'Save one with "defilade playtest LEVEL --json > FILE.json".'
        )
        try:
            if _take(path.read_bytes(), complaint, context.scene):
                return {"FINISHED"}
        except OSError as error:
            findings().failure = f"{path.name} cannot be read ({error.strerror}). Check the path."
        self.report({"WARNING"}, findings().failure)
        return {"CANCELLED"}


class ShowFindings(bpy.types.Operator):
    """Draw the findings over the level, with a heat map or none"""

    bl_idname = "defilade.show_findings"
    bl_label = "Show Findings"
    bl_options = {"UNDO"}

    heat_map: EnumProperty(
        name="Heat Map", items=[("none", "No Heat Map", ""), *((*item, "") for item in HEAT_MAPS.items())]
    )

    def execute(self, context: Any) -> set[str]:
        draw(context.scene, self.heat_map)
        return {"FINISHED"}


class HideFindings(bpy.types.Operator):
    """Remove the findings and the heat map from the scene"""

    bl_idname = "defilade.hide_findings"
    bl_label = "Hide Findings"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        overlay.hide(context.scene, overlay.PLAYTEST)
        return {"FINISHED"}


class StopPlaytest(bpy.types.Operator):
    """Stop playing. The next playtest of the same level carries on from here"""

    bl_idname = "defilade.stop_playtest"
    bl_label = "Stop Playtest"

    def execute(self, context: Any) -> set[str]:
        commands.cancel("playtest")
        return {"FINISHED"}


CLASSES = (OpenPlaytest, ShowFindings, HideFindings, StopPlaytest)
