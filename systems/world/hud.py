"""What a plugin or a mode shows on the screen. `Match.add_hud` takes a function that gives these."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import Colour
from defilade.engine.errors import InputError
from defilade.engine.plain_data import fields_of
from defilade.engine.settings import spelt
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World
from defilade.systems.settings.teams import COLOURS, parse_colour

Anchor: TypeAlias = Literal["top_left", "top", "top_right", "centre", "bottom_left", "bottom", "bottom_right"]
Size: TypeAlias = Literal["small", "normal", "large", "title"]

_DECIMALS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class HudItem:
    colour: Colour | str | None = None  # sRGB from 0 to 1, "#rrggbb" or a team's usual colour
    bot: int | None = None  # shown only to whoever plays or has selected this bot

    def __post_init__(self) -> None:
        for name, value in fields_of(self).items():
            try:
                object.__setattr__(self, name, None if value is None else _CHECKS[name](value))
            except (TypeError, ValueError):
                raise InputError(
                    f"{type(self).__name__}.{name} cannot be {value!r}. {_CURES.get(name, 'Give a number.')}"
                ) from None


@dataclass(frozen=True, slots=True)
class HudText(HudItem):
    text: str
    anchor: Anchor = "top_left"
    size: Size = "normal"
    action: str | None = None  # an input action, whose key is shown before the text


@dataclass(frozen=True, slots=True)
class HudBar(HudItem):
    text: str
    fill: float  # 0 to 1
    anchor: Anchor = "bottom"


@dataclass(frozen=True, slots=True)
class HudPointer(HudItem):
    """An arc round the crosshair, on the side where `position` lies. It is drawn only in first person."""

    position: Vec3
    fill: float = 1.0  # 0 to 1


@dataclass(frozen=True, slots=True)
class HudMarker(HudItem):
    """A pin on a place in the world, seen through walls. In first person it keeps to the screen's edge."""

    position: Vec3
    text: str = ""


Hud: TypeAlias = Callable[[World], Iterable[HudItem] | None]
_KINDS: dict[str, type[HudItem]] = {
    "text": HudText,
    "bar": HudBar,
    "pointer": HudPointer,
    "marker": HudMarker,
}


def hud_items(huds: Iterable[Hud], world: World) -> list[HudItem]:
    items = []
    for hud in huds:
        given = hud(world) or ()
        for item in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
            if not isinstance(item, tuple(_KINDS.values())):
                raise InputError(
                    f"The HUD function {getattr(hud, '__name__', hud)} gave {item!r}. "
                    "Have it yield HudText, HudBar, HudPointer or HudMarker."
                )
            items.append(item)
    return items


def to_fact(item: HudItem) -> dict[str, Any]:
    kind = next(name for name, kind in _KINDS.items() if isinstance(item, kind))
    return {"kind": kind} | {name: value for name, value in fields_of(item).items() if value is not None}


def from_fact(fact: Mapping[str, Any]) -> HudItem:
    return _KINDS[fact["kind"]](**{name: value for name, value in fact.items() if name != "kind"})


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return round(float(value), _DECIMALS)


def _triple(value: Any) -> Vec3:
    x, y, z = map(_number, value)
    return as_vec3((x, y, z))


def _one_of(key: str, choices: Any) -> Callable[[Any], str]:
    names = get_args(choices)
    return lambda value: spelt(names, str(value), key)


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "colour": lambda value: _triple(parse_colour(value) if isinstance(value, str) else value),
    "bot": lambda value: int(getattr(value, "id", value)),
    "text": str,
    "action": str,
    "anchor": _one_of("anchor", Anchor),
    "size": _one_of("size", Size),
    "fill": lambda value: min(max(_number(value), 0.0), 1.0),
    "position": _triple,
}
_CURES = {
    "colour": f'Use three numbers from 0 to 1, "#rrggbb", or one of: {", ".join(COLOURS)}.',
    "bot": "Give a bot's id.",
    "position": "Give three numbers.",
}
