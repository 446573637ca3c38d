"""Adding markers: Empties whose names say what they are."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, TypeAlias

import bpy
from bpy.props import EnumProperty, StringProperty
from mathutils import Vector

from .exporter import unit_scale
from .problems import select_only
from .properties import add_property

Point: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class MarkerPreset:
    title: str
    description: str
    label: str = ""  # the default name, for the kinds that take one
    properties: tuple[str, ...] = ()
    half_size: Point | None = None  # metres, for the kinds that are boxes
    child: str = ""  # what its points are called
    points: tuple[Point, ...] = ()  # metres from the marker


# Blender's Python cannot import Defilade, so a test keeps these the same as its usual teams.
TEAMS = ("red", "blue", "green", "yellow", "purple", "cyan", "white", "brown")
MORE_SPAWNS = tuple(f"spawn_{team}" for team in TEAMS[2:])  # the panel keeps these in a menu
KINDS = {
    **{
        f"spawn_{team}": MarkerPreset(
            f"{team.title()} Spawn", f"Where a {team} bot starts, facing along Y", properties=("kind",)
        )
        for team in TEAMS
    },
    "cover": MarkerPreset("Cover", "A cover spot of your own, or a weight for one", properties=("weight",)),
    "ammo": MarkerPreset("Ammunition", "Ammunition to pick up", properties=("rounds",)),
    "patrol": MarkerPreset(
        "Patrol Route",
        "Stops that are walked in the order of their names. Duplicate one for more",
        label="Route",
        child="stop",
        points=((0, 0, 0), (5, 0, 0), (5, 5, 0)),
    ),
    "patrol_area": MarkerPreset("Patrol Area", "Ground to guard", label="Yard", half_size=(5, 5, 2)),
    "region": MarkerPreset(
        "Region", "A named place, for orders and callouts", label="Name", half_size=(5, 5, 2)
    ),
    "site": MarkerPreset("Bomb Site", "Where a bomb can be planted", label="A", half_size=(3, 3, 2)),
    "hold": MarkerPreset("Hold Point", "Where a defender of a site stands", properties=("site", "style")),
    "choke": MarkerPreset("Choke Point", "A way into a site, for defenders to watch", properties=("site",)),
    "order": MarkerPreset(
        "Way In",
        "A way into a bomb site, through stops in the order of their names",
        label="Long",
        properties=("site",),
        child="stop",
        points=((0, 0, 0), (0, 5, 0)),
    ),
    "link": MarkerPreset(
        "Link", "A way from here to its end", properties=("one_way",), child="end", points=((0, 2, 0),)
    ),
    "area": MarkerPreset(
        "Costly Area", "Ground that bots avoid or prefer", "mud", ("cost",), half_size=(3, 3, 1)
    ),
    "spawn_player": MarkerPreset("Player Start", "Where a mission's player starts", properties=("kind",)),
    "trigger": MarkerPreset(
        "Trigger", "A box that signals as bodies enter and leave", "Name", half_size=(2, 2, 1.5)
    ),
    "bounds": MarkerPreset("Play Area", "Bots stay inside this box", half_size=(25, 25, 10)),
}


class AddMarker(bpy.types.Operator):
    bl_idname = "defilade.add_marker"
    bl_label = "Add Marker"
    bl_options = {"REGISTER", "UNDO"}

    kind: EnumProperty(
        name="Kind", items=[(key, kind.title, kind.description) for key, kind in KINDS.items()]
    )
    label: StringProperty(name="Name", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"{KINDS[properties.kind].description}. Added at the 3D cursor"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def execute(self, context: Any) -> set[str]:
        add_marker(self.kind, self.label, context)
        return {"FINISHED"}


def add_marker(key: str, label: str, context: Any) -> Any:
    kind, metre = KINDS[key], 1 / unit_scale(context.scene)
    label = label.strip() or (_free_site_letter() if key == "site" else kind.label)
    marker = add_empty(f"{key}_{label}" if label else key, "ARROWS", 0.6 * metre, context)
    marker.location = context.scene.cursor.location
    marker.show_name = True
    if kind.half_size:
        marker.empty_display_type, marker.empty_display_size = "CUBE", 1
        marker.scale = Vector(kind.half_size) * metre  # a plain export keeps scale, and loses display size
    for name in kind.properties:
        add_property(marker, name)
    for point in kind.points:
        child = add_empty(kind.child, "PLAIN_AXES", 0.4 * metre, context)
        child.parent, child.location = marker, Vector(point) * metre
        if key == "patrol":
            add_property(child, "wait")
    select_only(marker, context)
    return marker


def add_empty(name: str, display: str, size: float, context: Any) -> Any:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = display, size
    context.collection.objects.link(empty)
    return empty


def _free_site_letter() -> str:
    return next((letter for letter in ascii_uppercase if f"site_{letter}" not in bpy.data.objects), "A")


CLASSES = (AddMarker,)
