"""What a mesh does to bodies, sight and shots, from presets, suffixes and properties."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from defilade.engine.importing.model import Surface

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "rock": {},
    "wall": {},
    "wood": {"protection": 0.6},
    "fence": {"concealment": 0.4, "protection": 0.5},
    "bush": {"protection": 0.0},
    "foliage": {"solid": False, "protection": 0.0},
    "glass": {"concealment": 0.0, "protection": 0.1, "destructible": True, "health": 10.0},
    "crate": {"destructible": True},
    "barrel": {"explosive": True, "health": 40.0},
    "vehicle": {"movable": True},
    "decoration": {"solid": False, "concealment": 0.0, "protection": 0.0},
    "door": {"fixture": "door"},
    "ladder": {"fixture": "ladder"},
    "lift": {"fixture": "lift"},
}
FIXTURES = ("door", "ladder", "lift")
PROP_KEYS = ("destructible", "explosive", "movable")

_PRESET_BASE = {"solid": True, "concealment": 1.0, "protection": 1.0} | dict.fromkeys(PROP_KEYS, False)
_SUFFIXES: Mapping[str, Mapping[str, Any]] = {
    "col": {"solid": True},
    "convcol": {"solid": True, "convex": True},
    "colonly": {"solid": True, "visible": False},
    "convcolonly": {"solid": True, "visible": False, "convex": True},
    "navmesh": {"solid": False, "visible": False, "navigation_only": True},
    "nocol": {"solid": False},
    "concealment": {"protection": 0.0},
    **{key: {key: True} for key in PROP_KEYS},
    **{name: PRESETS[name] for name in FIXTURES},
}
_SURFACE_FIELDS = tuple(field.name for field in fields(Surface))
_KEYS = (*_SURFACE_FIELDS, "visible", "cost")


@dataclass(frozen=True, slots=True)
class Treatment:
    """How a mesh enters the level."""

    surface: Surface
    visible: bool = True
    convex: bool = False  # it collides as its convex hull


def suffix_traits(suffixes: Iterable[str]) -> dict[str, Any]:
    return {key: value for suffix in suffixes for key, value in _SUFFIXES.get(suffix, {}).items()}


def property_traits(values: Mapping[str, Any]) -> dict[str, Any]:
    """What one set of properties says of a surface: its preset, then its own keys over that."""
    preset = {**_PRESET_BASE, **PRESETS[values["surface"]]} if "surface" in values else {}
    return preset | {key: values[key] for key in _KEYS if key in values}


def treatment(traits: Mapping[str, Any]) -> Treatment:
    visible, solid = traits.get("visible", True), traits.get("solid", True)
    settled = {"concealment": float(solid), "protection": float(solid), **traits}
    if not visible:
        settled["concealment"] = 0.0
    if traits.get("explosive"):
        settled["destructible"] = True
    surface = Surface(**{key: settled[key] for key in _SURFACE_FIELDS if key in settled})
    return Treatment(surface, visible, solid and traits.get("convex", False))
