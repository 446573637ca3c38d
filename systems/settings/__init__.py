"""Every setting of a match. `Settings().with_values({"red.difficulty": "hard"})` changes some."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from defilade.engine.body_shape import BodyShape
from defilade.engine.errors import InputError
from defilade.engine.level import LevelSettings
from defilade.engine.limits import Limits, NonNegative, Positive
from defilade.engine.navigation import BakeSettings
from defilade.engine.settings import flattened, named, read_toml, with_values
from defilade.engine.tactical import TacticalSettings
from defilade.systems.settings.behaviours import Behaviour
from defilade.systems.settings.retake import RetakeSettings
from defilade.systems.settings.roster import DIFFICULTIES, KINDS, WEAPONS, Difficulty, Kind, WeaponSpec
from defilade.systems.settings.squad import AssaultSettings, GrenadeSettings, SquadSettings
from defilade.systems.settings.tuning import (
    AimSettings,
    CombatSettings,
    CoverSettings,
    PatrolSettings,
    SenseSettings,
)

__all__ = ["Difficulty", "Kind", "Settings", "TeamSettings", "WeaponSpec"]

SETTINGS_FORMAT = 1
BODIES = {"soldier": BodyShape(), "light": BodyShape(radius=0.32, height=1.7, run_speed=5.6)}
_GROWS_HARDER = ("radius", "height", "crouch_height")  # for the rest, less is harder to bake for


@dataclass(frozen=True, slots=True)
class TeamSettings:
    bots: Annotated[int, Limits(0, 5000)] = 5
    kinds: tuple[str, ...] = ("rifleman",)  # dealt out in turn
    difficulty: str = "normal"
    cover: bool = True
    cover_from_sight: bool | None = None  # unset, the difficulty decides
    teamwork: bool = True
    brain: str = "tree"  # tree, fsm or module:name
    team_tree: str = ""  # module:name, to replace one of the brain's three trees
    priority_tree: str = ""
    action_tree: str = ""
    tactics: tuple[str, ...] = ()  # module:name of squad tactics, tried before the built-in ones
    without: tuple[Behaviour, ...] = ()


@dataclass(frozen=True, slots=True)
class Settings:
    mode: str = "deathmatch"  # deathmatch, assault, retake or module:name
    seed: int = 1
    tick_rate: Annotated[int, Limits(10, 240)] = 30  # ticks a second
    spawn: Literal["bases", "scattered"] = "bases"
    respawn_delay: NonNegative = 3.0  # seconds
    deathmatch_time: Positive = 120.0  # seconds a round
    round_break: NonNegative = 2.0  # seconds between two rounds
    plugins: tuple[str, ...] = ()  # module:name of functions that are given the match as it is built
    blender: str = ""  # the program that reads .blend files; unset, it is looked for on PATH
    red: TeamSettings = TeamSettings()
    blue: TeamSettings = TeamSettings()
    bodies: dict[str, BodyShape] = field(default_factory=BODIES.copy)
    weapons: dict[str, WeaponSpec] = field(default_factory=WEAPONS.copy)
    kinds: dict[str, Kind] = field(default_factory=KINDS.copy)
    difficulties: dict[str, Difficulty] = field(default_factory=DIFFICULTIES.copy)
    senses: SenseSettings = field(default_factory=SenseSettings)
    aim: AimSettings = field(default_factory=AimSettings)
    combat: CombatSettings = field(default_factory=CombatSettings)
    cover: CoverSettings = field(default_factory=CoverSettings)
    patrol: PatrolSettings = field(default_factory=PatrolSettings)
    squad: SquadSettings = field(default_factory=SquadSettings)
    assault: AssaultSettings = field(default_factory=AssaultSettings)
    grenades: GrenadeSettings = field(default_factory=GrenadeSettings)
    retake: RetakeSettings = field(default_factory=RetakeSettings)
    bake: BakeSettings = field(default_factory=BakeSettings)
    tactical: TacticalSettings = field(default_factory=TacticalSettings)
    spawn_leeway: NonNegative = 45.0  # metres by which a scattered spawn may shift, to a quieter place

    def __post_init__(self) -> None:
        if ":" not in self.mode:
            object.__setattr__(self, "mode", self.mode.strip().casefold())
        for name, team in (("red", self.red), ("blue", self.blue)):
            named(self.difficulties, team.difficulty, f"{name}.difficulty")
            for kind in team.kinds or ("",):
                named(self.kinds, kind, f"{name}.kinds")
        for name, spec in self.kinds.items():
            named(self.bodies, spec.body, f"kinds.{name}.body")
            named(self.weapons, spec.weapon, f"kinds.{name}.weapon")
        for name, body in self.bodies.items():
            if not body.eye_depth < body.crouch_height <= body.height:
                raise InputError(
                    f'"bodies.{name}.crouch_height" is {body.crouch_height:g} m. '
                    f"Make it more than its eye_depth and at most its height, {body.height:g} m."
                )

    def with_values(self, values: Mapping[str, Any], source: str = "") -> Self:
        """A copy with some settings changed. Keys may be dotted, and values may be text."""
        return with_values(self, values, source)

    def with_file(self, path: str | Path) -> Self:
        values = {key.casefold(): value for key, value in read_toml(Path(path)).items()}
        if str(values.pop("format", SETTINGS_FORMAT)) != str(SETTINGS_FORMAT):
            raise InputError(f"{path}: its format is not {SETTINGS_FORMAT}. Upgrade Defilade to read it.")
        return self.with_values(values, str(path))

    def changes(self) -> dict[str, Any]:
        """The dotted keys that differ from the defaults, as `with_values` takes them."""
        defaults = dict(flattened(Settings()))
        return {key: value for key, value in flattened(self) if key not in defaults or defaults[key] != value}

    def team(self, name: str) -> TeamSettings:
        return self.red if name == "red" else self.blue

    def for_level(self) -> LevelSettings:
        """One navmesh serves both teams, so it is baked for the largest and least nimble of their bodies."""
        kinds = [named(self.kinds, kind) for kind in (*self.red.kinds, *self.blue.kinds)]
        bodies = [named(self.bodies, kind.body) for kind in kinds]
        hardest = {
            part.name: (max if part.name in _GROWS_HARDER else min)(getattr(b, part.name) for b in bodies)
            for part in fields(BodyShape)
        }
        return LevelSettings(BodyShape(**hardest), self.bake, self.tactical, self.blender)
