"""All that is drawn of one tick. It is the same whether the match is live or long over."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from defilade.components import NEVER, NO_SPOT
from defilade.components.grenades import FRAG, AreaEffect
from defilade.engine.affine import Placement, as_placement
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.camera import FIELDS_OF_VIEW
from defilade.engine.debug_draw import Colour
from defilade.engine.level.model import FromFile
from defilade.engine.physics.pose import Pose
from defilade.engine.vectors import as_vec3
from defilade.systems.perception.audio_players import PlayingSound
from defilade.systems.recording.player_view import PlayerView
from defilade.systems.settings import Settings
from defilade.systems.world.hud import HudItem, from_fact

A = TypeVar("A")

TRACE_STEPS = 10_000  # to a unit: the trace's four decimals
_FULL_LEAN = 0.5  # metres to the side of the cover


class RecordedEvent(NamedTuple):
    """An event, with the name and the fields that it has in the trace."""

    tick: int
    name: str
    fields: dict[str, Any]


class TeamView(NamedTuple):
    name: str
    colour: Colour  # sRGB
    enemies: tuple[int, ...]  # team indices

    @classmethod
    def all_of(cls, settings: Settings) -> tuple[TeamView, ...]:
        names = settings.team_names
        enemies = (
            tuple(i for i, other in enumerate(names) if settings.is_hostile(name, other)) for name in names
        )
        return tuple(map(cls, names, map(settings.team_colour, names), enemies))


class CameraView(NamedTuple):
    """Where the current `Camera3D` is in the world."""

    entity: int
    position: Vec3
    angles: Vec3  # yaw, pitch and roll, in degrees
    fov: float  # degrees, top to bottom


_RED_AND_BLUE = TeamView.all_of(Settings())  # the teams of every recording of format 1


@dataclass(frozen=True)
class Roster:
    """Who is in the match, living or dead, in the order of a frame's rows."""

    ids: tuple[int, ...]
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    teams: tuple[int, ...]
    heights: tuple[float, ...]  # metres, standing
    sides: tuple[TeamView, ...] = _RED_AND_BLUE  # by the indices in `teams`
    extras: tuple[int, ...] = ()  # the ids of those that are on no team's roster
    absent: tuple[int, ...] = ()  # and of those that sit this round out

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {bot: row for row, bot in enumerate(self.ids)}

    @cached_property
    def arrays(self) -> tuple[Ints, Ints, Floats]:
        return np.array(self.ids, np.int64), np.array(self.teams, np.int64), np.array(self.heights, float)


class Quantity(Generic[A]):
    """Some columns of `Frame.values`. A recording keeps `steps` values to a unit."""

    def __init__(self, kind: type = float, width: int = 1, steps: int = 1, *, smooth: bool = False) -> None:
        self.kind, self.width, self.steps = kind, width, steps
        self.smooth = smooth  # its rate of change is steadier than it is, and so packs smaller

    def __set_name__(self, owner: type, name: str) -> None:
        first = sum(quantity.width for quantity in QUANTITIES.values())
        self.span = slice(first, first + self.width)
        self.key = first if self.width == 1 else self.span
        QUANTITIES[name] = self

    def __get__(self, frame: Frame, owner: type) -> A:
        return frame.values[:, self.key].astype(self.kind, copy=False)  # type: ignore[return-value]


QUANTITIES: dict[str, Quantity[Any]] = {}


@dataclass(frozen=True, eq=False)
class Frame:
    """Each array has a row for every body, the dead included. Do not write to them."""

    tick: int
    time: float  # seconds
    roster: Roster
    values: Floats
    states: Sequence[str]  # what each is doing
    events: Sequence[RecordedEvent]
    facts: Mapping[str, Any]  # what the properties from `score` on are read from

    position = Quantity[Floats](float, 3, TRACE_STEPS, smooth=True)  # of the feet
    eye_z = Quantity[Floats](float, 1, TRACE_STEPS, smooth=True)
    velocity = Quantity[Floats](float, 3, 2)
    yaw = Quantity[Floats](float, 1, TRACE_STEPS, smooth=True)
    pitch = Quantity[Floats](float, 1, TRACE_STEPS, smooth=True)
    crouched = Quantity[Flags](bool)
    airborne = Quantity[Flags](bool)
    alive = Quantity[Flags](bool)
    is_player = Quantity[Flags](bool)
    health = Quantity[Floats](float, 1, TRACE_STEPS)
    full_health = Quantity[Floats](float, 1, 100)
    loaded = Quantity[Ints](int)
    reserve = Quantity[Ints](int)
    grenades_held = Quantity[Ints](int)
    reloading = Quantity[Flags](bool)
    sight_range = Quantity[Floats](float, 1, 100)
    field_of_view = Quantity[Floats](float, 1, 100)
    has_goal = Quantity[Flags](bool)
    goal = Quantity[Floats](float, 3, TRACE_STEPS)
    cover_spot = Quantity[Ints](int)  # NO_SPOT without a claim
    cover_position = Quantity[Floats](float, 3, TRACE_STEPS)
    cover_threat = Quantity[Floats](float, 3, TRACE_STEPS)
    hidden = Quantity[Flags](bool)
    peeking = Quantity[Flags](bool)
    died_at = Quantity[Floats](float, 1, 1000)
    threw_at = Quantity[Floats](float, 1, 1000)
    waved_at = Quantity[Floats](float, 1, 1000)
    using = Quantity[Ints](int)  # an engine.navigation.crowd.Using
    blind_for = Quantity[Floats](float, 1, 100)  # seconds more
    sights = Quantity[Flags](bool)  # it holds the control that aims down them

    def __len__(self) -> int:
        return len(self.values)

    def row(self, bot: int | None) -> int | None:
        return None if bot is None else self.roster.row_of.get(bot)

    def name(self, bot: int | None) -> str:
        row = self.row(bot)
        return "" if row is None else self.roster.names[row]

    @property
    def ids(self) -> Ints:
        return self.roster.arrays[0]

    @property
    def team(self) -> Ints:
        """Indices into `roster.sides`: 0 for red, 1 for blue, and so on."""
        return self.roster.arrays[1]

    @property
    def height(self) -> Floats:
        return self.roster.arrays[2]

    @property
    def eye(self) -> Floats:
        return np.column_stack((self.position[:, :2], self.eye_z))

    @property
    def has_cover(self) -> Flags:
        return np.not_equal(self.cover_spot, NO_SPOT)

    @property
    def lean(self) -> Floats:
        """From -1, leaning left out of cover, to 1."""
        out, yaw = self.position - self.cover_position, np.radians(self.yaw)
        right = out[:, 0] * np.cos(yaw) + out[:, 1] * np.sin(yaw)
        return np.where(self.peeking & self.has_cover, np.clip(right / _FULL_LEAN, -1, 1), 0.0)

    @property
    def since_death(self) -> Floats:
        """Seconds; like the next two, infinite where it has not happened."""
        return np.where(self.alive, np.inf, np.maximum(self.time - self.died_at, 0))

    @property
    def since_throw(self) -> Floats:
        return self._since(self.threw_at)

    @property
    def since_wave(self) -> Floats:
        return self._since(self.waved_at)

    @property
    def score(self) -> tuple[int, ...]:
        """Each team's kills."""
        return self._by_team("score")

    @property
    def rounds_won(self) -> tuple[int, ...]:
        return self._by_team("rounds_won")

    @property
    def weapons(self) -> list[str]:
        """The name of the one in each body's hands, or "" if it has none. Format 1 stores no names."""
        return self._by_row("weapons", "gun")

    @property
    def throwables(self) -> list[str]:
        """The kind that each body has at the ready, which `grenades_held` counts."""
        return self._by_row("throwables", FRAG)

    @property
    def round_number(self) -> int:
        return int(self.facts["round"])

    @property
    def round_seconds_left(self) -> float | None:
        """None in the break between two rounds."""
        ends_at = self.facts["round_ends_at"]
        return None if ends_at is None else max(float(ends_at) - self.time, 0.0)

    @property
    def objective(self) -> Mapping[str, Any]:
        """What the mode's `status()` returned, with lists in place of tuples."""
        return dict(self.facts["objective"])

    @property
    def grenades(self) -> list[Vec3]:
        """Those in flight or about to burst."""
        return [as_vec3(position) for position in self.facts["grenades"]]

    @property
    def grenade_effects(self) -> list[str]:
        """For each of `grenades`: "blast", "smoke", "flash" or "fire"."""
        effects = self.facts.get("grenade_effects", ["blast"] * len(self.facts["grenades"]))
        return [str(effect) for effect, _ in zip(effects, self.facts["grenades"], strict=True)]

    @property
    def smokes(self) -> list[AreaEffect]:
        return self._areas("smokes")

    @property
    def fires(self) -> list[AreaEffect]:
        return self._areas("fires")

    @property
    def ammunition(self) -> list[Vec3]:
        return [as_vec3(position) for position in self.facts["ammunition"]]

    @cached_property
    def props(self) -> dict[int, Placement | None]:
        """By node: how each mesh that is not as built has been placed, or None if it is gone or hidden.

        That is an offset, or else the top three rows of a matrix.
        """
        return {node: placement and as_placement(placement) for node, placement in self.facts["props"]}

    @property
    def moving(self) -> list[int]:
        """The nodes of the meshes that have yet to come to rest."""
        return [int(node) for node in self.facts.get("moving", ())]

    @cached_property
    def copies(self) -> dict[int, FromFile]:
        """By node, as in `props`: what each mesh that was instantiated is a copy of."""
        copies = self.facts.get("copies", ())
        return {int(node): FromFile(int(of), str(file), str(digest)) for node, of, file, digest in copies}

    @property
    def poses(self) -> dict[int, Pose | None]:
        """By node: where each door and lift is, if not as built, or None if it has been freed."""
        return {
            node: pose and Pose(as_vec3(pose[0]), float(pose[1]), as_vec3(pose[2]), bool(pose[3]))
            for node, pose in self.facts.get("poses", ())
        }

    @cached_property
    def hud(self) -> list[HudItem]:
        """What the mode and the plugins show."""
        return [from_fact(fact) for fact in self.facts.get("hud", ())]

    @cached_property
    def sounds(self) -> list[PlayingSound]:
        """Each `AudioStreamPlayer3D` that is playing."""
        return [PlayingSound.from_fact(fact) for fact in self.facts.get("sounds", ())]

    @property
    def camera(self) -> CameraView | None:
        if "camera" not in self.facts:
            return None
        entity, position, angles, fov = self.facts["camera"]
        least, most = FIELDS_OF_VIEW
        return CameraView(int(entity), as_vec3(position), as_vec3(angles), min(max(least, float(fov)), most))

    @cached_property
    def players(self) -> dict[int, PlayerView]:
        """By id."""
        return {view.bot: view for view in map(PlayerView.from_fact, self.facts.get("players", ()))}

    @property
    def default_keys(self) -> dict[str, str]:
        """Of the match's own actions."""
        return {str(action): str(key) for action, key in self.facts.get("keys", {}).items()}

    def check(self) -> None:
        """Raise now if data from a file would make a property raise later."""
        _ = self.ids, self.round_number, self.round_seconds_left, self.objective, self.props, self.grenades
        _ = self.ammunition, sum(self.score), sum(self.rounds_won), "".join(self.roster.names)
        _ = self.weapons, self.throwables, self.poses, self.grenade_effects, self.smokes, self.fires
        _ = self.sounds, self.default_keys, self.hud
        _ = self.camera, self.players, self.moving, self.copies

    def _areas(self, fact: str) -> list[AreaEffect]:
        return [
            AreaEffect(as_vec3(place), float(radius), float(began_at), float(until), int(thrower), str(kind))
            for place, radius, began_at, until, thrower, kind in self.facts.get(fact, ())
        ]

    def _by_team(self, fact: str) -> tuple[int, ...]:
        return tuple(count for count, _ in zip(self.facts[fact], self.roster.sides, strict=True))

    def _by_row(self, fact: str, default: str) -> list[str]:
        names = self.facts.get(fact, [default] * len(self))
        return [str(name) for name, _ in zip(names, self.roster.ids, strict=True)]

    def _since(self, times: Floats) -> Floats:
        return np.where(times > NEVER / 2, np.maximum(self.time - times, 0), np.inf)


KEYS = {name: quantity.key for name, quantity in QUANTITIES.items()}
WIDTH = sum(quantity.width for quantity in QUANTITIES.values())
