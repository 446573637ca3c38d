"""Every setting of a match. `Settings().with_values({"red.difficulty": "hard"})` changes some."""

import json
import os
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from defilade.components.grenades import FRAG
from defilade.components.teams import TEAMS, USUAL_TEAMS
from defilade.engine.audio.clips import shipped_sounds
from defilade.engine.body_shape import BodyShape
from defilade.engine.debug_draw import Colour
from defilade.engine.errors import InputError, suggestion
from defilade.engine.files import is_on_a_share
from defilade.engine.level import LevelSettings
from defilade.engine.limits import Limits, NonNegative, Positive, PositiveCount
from defilade.engine.navigation import BakeSettings
from defilade.engine.parsing import folded, is_version, name_key
from defilade.engine.settings import (
    NOT_A_SETTING,
    flattened,
    named,
    read_toml,
    settable_fields,
    spelt,
    with_values,
)
from defilade.engine.tactical import TacticalSettings
from defilade.systems.settings.bomb import BombSettings
from defilade.systems.settings.habits import HabitSettings
from defilade.systems.settings.mission import MissionSettings
from defilade.systems.settings.plugins import PLUGIN, as_plain, typed
from defilade.systems.settings.retake import RetakeSettings
from defilade.systems.settings.roster import (
    ANIMATIONS,
    DIFFICULTIES,
    KINDS,
    UNARMED,
    WEAPONS,
    Difficulty,
    Kind,
    WeaponSpec,
)
from defilade.systems.settings.rules import ARCADE, PRESETS, RULES_OF_MODE, Origin
from defilade.systems.settings.squad import AssaultSettings, GrenadeSettings, SquadSettings, UtilitySettings
from defilade.systems.settings.starts import Starts, parse_starts, starts_text
from defilade.systems.settings.stealth import CompanionSettings, StealthSettings
from defilade.systems.settings.teams import ALL, COLOURS, NONE, TeamSettings, parse_colour
from defilade.systems.settings.tuning import (
    AimSettings,
    CombatSettings,
    CoverSettings,
    PatrolSettings,
    SenseSettings,
    TraversalSettings,
)

__all__ = ["Difficulty", "Kind", "Settings", "TeamSettings", "WeaponSpec"]

SETTINGS_FORMAT = 1
BODIES = {"soldier": BodyShape(), "light": BodyShape(radius=0.32, height=1.7, run_speed=5.6)}
_ABSENT = object()
_GROWS_HARDER = ("radius", "height", "crouch_height")  # for the rest, less is harder to bake for


@dataclass(frozen=True, slots=True)
class Settings:
    mode: str = "deathmatch"  # deathmatch, assault, retake, bomb, mission or module:name
    seed: int = 1
    tick_rate: Annotated[int, Limits(10, 240)] = 30  # ticks a second
    spawn: Literal["bases", "scattered"] = "bases"
    respawn_delay: NonNegative = 3.0  # seconds
    deathmatch_time: Positive = 120.0  # seconds a round
    round_break: NonNegative = 2.0  # seconds between two rounds
    plugins: tuple[str, ...] = ()  # module:name of functions that are given the match as it is built
    blender: str = ""  # the program that reads .blend files; unset, it is looked for
    red: TeamSettings = field(default_factory=TeamSettings)
    blue: TeamSettings = field(default_factory=TeamSettings)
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
    teams: dict[str, TeamSettings] = field(default_factory=dict)  # those after red and blue
    throwables: dict[str, GrenadeSettings] = field(
        default_factory=dict
    )  # beside `grenades`, which is the frag
    traversal: TraversalSettings = field(default_factory=TraversalSettings)
    rules: str = ""  # arcade or competitive: a preset that other settings override; unset, the mode's
    utility: UtilitySettings = field(default_factory=UtilitySettings)
    starts: str = ""  # a JSON file of the situations that rounds open with; once read, its content
    first_start: PositiveCount = 1  # the one that the first round opens with
    habits: HabitSettings = field(default_factory=HabitSettings)
    bomb: BombSettings = field(default_factory=BombSettings)
    sounds: dict[str, str] = field(default_factory=dict)  # files, by the shipped sound that each replaces
    stealth: StealthSettings = field(default_factory=StealthSettings)
    companion: CompanionSettings = field(default_factory=CompanionSettings)
    plugin: dict[str, Any] = field(default_factory=dict)  # those that plugins and modes declare
    _plugin_defaults: dict[str, Any] = field(
        default_factory=dict, repr=False, compare=False, metadata=NOT_A_SETTING
    )
    mission: MissionSettings = field(default_factory=MissionSettings)
    _origin: Origin = field(default=Origin(), repr=False, compare=False, metadata=NOT_A_SETTING)

    def __post_init__(self) -> None:
        if ":" not in self.mode:
            object.__setattr__(self, "mode", self.mode.strip().casefold())
        self._follow_rules()
        self._read_starts()
        for name in self.team_names:
            self._check_team(name)
        if any(name.casefold() == FRAG for name in self.throwables):
            raise InputError(f'"throwables.{FRAG}" is built in. Change it under "grenades".')
        for name, spec in self.kinds.items():
            named(self.bodies, spec.body, f"kinds.{name}.body")
            named({UNARMED: None} | self.weapons, spec.weapon or UNARMED, f"kinds.{name}.weapon")
            for weapon in spec.spare_weapons:
                named(self.weapons, weapon, f"kinds.{name}.spare_weapons")
            for throwable in spec.throwables:
                named(self.all_throwables, throwable, f"kinds.{name}.throwables")
            for role in spec.animations:
                named(dict.fromkeys(ANIMATIONS), name_key(role), f"kinds.{name}.animations")
        for name in self.sounds:
            sounds = (*shipped_sounds(), *(f"shot_{weapon}" for weapon in self.weapons))
            if name not in sounds:
                cure = suggestion(name, sounds) or f" Use one of {', '.join(dict.fromkeys(sounds))}."
                raise InputError(f'"sounds.{name}" names no sound.{cure}')
        for name, body in self.bodies.items():
            if not body.eye_depth < body.crouch_height <= body.height:
                raise InputError(
                    f'"bodies.{name}.crouch_height" is {body.crouch_height:g} m. '
                    f"Make it more than its eye_depth and at most its height, {body.height:g} m."
                )

    def with_values(self, values: Mapping[str, Any], source: str = "") -> Self:
        """A copy with some settings changed. Keys may be dotted, and values may be text."""
        is_data = isinstance(values.get("starts"), Mapping | list)
        placed = self._with_teams_placed(
            {**values, "starts": json.dumps(values["starts"])} if is_data else values
        )
        # The rules come first, since the other values may name their weapons and kinds.
        first = {key: placed.pop(key) for key in list(placed) if _group(key) in ("mode", "rules")}
        own = {key: placed.pop(key) for key in list(placed) if _group(key) == PLUGIN}
        settings = self._given(first, source) if first else self
        return settings._given(placed, source)._with_plugin_values(own)

    def declaring(self, kinds: Mapping[str, type], source: str = "") -> Self:
        """A copy whose `plugin` settings are checked against those dataclasses, and filled in from them."""
        if not (kinds or self.plugin):
            return self
        defaults = self._plugin_defaults
        given = {key: value for key, value in flattened(self.plugin) if defaults.get(key, _ABSENT) != value}
        values = as_plain(typed(kinds, given, source))
        return replace(self, plugin=values, _plugin_defaults=as_plain(typed(kinds, {})))

    def with_file(self, path: str | Path) -> Self:
        values = {key.casefold(): value for key, value in read_toml(Path(path)).items()}
        if not is_version(values.pop("format", SETTINGS_FORMAT), SETTINGS_FORMAT):
            raise InputError(f"{path}: its format is not {SETTINGS_FORMAT}. Upgrade Defilade to read it.")
        settings = self.with_values(values, str(path))
        folder, before = Path(path).absolute().parent, self._named_files()
        files = {  # are named from the file's folder, or else are looked for when they are needed
            key: str(found)
            for key, name in settings._named_files().items()
            if name != before.get(key) and not is_on_a_share(name)
            if os.path.isfile(found := folder / name.replace("\\", "/"))  # noqa: PTH113 (it never raises)
        }
        return settings.with_values(files) if files else settings

    def _named_files(self) -> dict[str, str]:
        models = {f"kinds.{name}.model": kind.model for name, kind in self.kinds.items() if kind.model}
        return models | {f"sounds.{name}": file for name, file in self.sounds.items()}

    def changes(self) -> dict[str, Any]:
        """The dotted keys that differ from the defaults under these rules, as `with_values` takes them.

        Any that was set by name is among them if other rules, or another mode, would change it.
        """
        defaults = _defaults(self.rules) | {"rules": RULES_OF_MODE.get(self.mode, ARCADE)}
        defaults |= flattened(self._plugin_defaults, f"{PLUGIN}.")
        return {
            key: value
            for key, value in flattened(self)
            if defaults.get(key, _ABSENT) != value
            or (
                name_key(key) in self._origin.given
                and any(_defaults(rules).get(key, value) != value for rules in PRESETS)
            )
        }

    @property
    def given_starts(self) -> Starts:
        return parse_starts(self.starts)

    @property
    def think_period(self) -> int:
        """Ticks between two looks of one bot."""
        return max(1, round(self.tick_rate / self.senses.think_rate))

    @property
    def team_names(self) -> tuple[str, ...]:
        """In the order of `Team.index`."""
        return (*TEAMS, *self.teams)

    def team(self, name: str) -> TeamSettings:
        return named({"red": self.red, "blue": self.blue, **self.teams}, name, "team")

    def team_colour(self, name: str) -> Colour:
        """A team with no colour and no usual name takes one that the others have left."""
        chosen = {
            each: self.team(each).colour or COLOURS.get(each.casefold(), "") for each in self.team_names
        }
        taken = [parse_colour(colour) for colour in chosen.values()]
        spare = [colour for colour in COLOURS if parse_colour(colour) not in taken] or list(COLOURS)
        before = [each for each in self.team_names[: self.team_names.index(name)] if not chosen[each]]
        return parse_colour(chosen[name] or spare[len(before) % len(spare)]) or (1.0, 1.0, 1.0)

    def is_hostile(self, team: str, other: str) -> bool:
        """Whether `team` takes `other` for an enemy. It need not be returned."""
        for names, wanted in ((self.team(team).enemies, other), (self.team(other).enemies, team)):
            listed = {name.casefold() for name in names}
            if ALL not in listed:
                return team != other and wanted.casefold() in listed
        return team != other

    def throwable(self, name: str) -> GrenadeSettings:
        return self.grenades if name == FRAG else named(self.all_throwables, name, "throwable")

    @property
    def all_throwables(self) -> dict[str, GrenadeSettings]:
        """One of the user's takes the place of a built-in one of the same name."""
        utility = self.utility
        kinds = {FRAG: self.grenades, "smoke": utility.smoke, "flash": utility.flash, "fire": utility.fire}
        for name in self.throwables:
            kinds.pop(name.casefold(), None)
        return kinds | self.throwables

    def fielded_kinds(self) -> list[str]:
        return [kind for name in self.team_names for kind in self.team(name).kinds]

    def for_level(self) -> LevelSettings:
        """One navmesh serves every team, so it is baked for the largest and least nimble of their bodies."""
        kinds = [named(self.kinds, kind) for kind in self.fielded_kinds()]
        bodies = [named(self.bodies, kind.body) for kind in kinds]
        hardest = {
            part.name: (max if part.name in _GROWS_HARDER else min)(getattr(b, part.name) for b in bodies)
            for part in fields(BodyShape)
        }
        return LevelSettings(BodyShape(**hardest), self.bake, self.tactical, self.blender)

    def _given(self, values: Mapping[str, Any], source: str) -> Self:
        given = self._origin.given | {name_key(key) for key, _ in flattened(values)}
        return with_values(replace(self, _origin=Origin(self.rules, given)), values, source)

    def _with_plugin_values(self, values: Mapping[str, Any]) -> Self:
        """They are checked by `declaring`, once the plugins have been loaded."""
        if not values:
            return self
        merged = dict(flattened(self.plugin))
        for dotted, value in flattened(values):
            if not (key := dotted.partition(".")[2].strip()):
                raise InputError(f'"{PLUGIN}" is a group of settings. To load a plugin, set "plugins".')
            merged[next((known for known in merged if name_key(known) == name_key(key)), key)] = value
        return replace(self, plugin=merged)

    def _follow_rules(self) -> None:
        """If the rules have changed, start again from their preset, and put the user's values over it."""
        was, given = self._origin.rules, self._origin.given
        if self.rules and (self.rules != was or "rules" in given):
            rules, given = spelt(PRESETS, self.rules, "rules"), given | {"rules"}
        else:
            rules, given = RULES_OF_MODE.get(self.mode, ARCADE), given - {"rules"}
        object.__setattr__(self, "rules", rules)
        object.__setattr__(self, "_origin", Origin(rules, given))
        if rules != (was or ARCADE):
            defaults, entries = _defaults(was or ARCADE), {key.rpartition(".")[0] for key in given}
            own = {
                key: value
                for key, value in flattened(self)
                if name_key(key) in given
                # What the user left out of a new weapon or kind is for the preset to say.
                or defaults.get(key, value if name_key(key).rpartition(".")[0] in entries else _ABSENT)
                != value
            }
            settings = with_values(_preset(rules), own)
            for name in settable_fields(settings):
                object.__setattr__(self, name, copy(getattr(settings, name)))

    def _read_starts(self) -> None:
        """A start may field any of the usual teams, as `--bots` may."""
        object.__setattr__(self, "starts", starts_text(str(self.starts or "")))
        given, known = self.given_starts, {folded(name) for name in self.team_names}
        for team in given.sizes:
            named(dict.fromkeys((*USUAL_TEAMS, *self.teams)), team, f"{given.source}: team")
        if new := [team for team in USUAL_TEAMS if team in given.sizes and team not in known]:
            object.__setattr__(self, "teams", self.teams | dict.fromkeys(new, TeamSettings(bots=0)))

    def _check_team(self, name: str) -> None:
        team = self.team(name)
        if name in self.teams and (name.casefold() in _own_keys() or not name.isidentifier()):
            raise InputError(f'A team cannot be called "{name}". Use one word that names no other setting.')
        named(self.difficulties, team.difficulty, f"{name}.difficulty")
        for kind in team.kinds or ("",):
            named(self.kinds, kind, f"{name}.kinds")
        for enemy in team.enemies:
            named(dict.fromkeys((*self.team_names, ALL, NONE)), enemy, f"{name}.enemies")
        if team.colour and parse_colour(team.colour) is None:
            raise InputError(
                f'"{name}.colour" cannot be "{team.colour}". Use "#rrggbb", or one of: {", ".join(COLOURS)}.'
            )

    def _with_teams_placed(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Any team's keys may be written either way: "green.bots" or "teams.green.bots"."""
        placed: dict[str, Any] = {}
        further = {name.casefold(): name for name in (*USUAL_TEAMS[len(TEAMS) :], *self.teams)}
        for key, value in values.items():
            for dotted, item in flattened({key: value}) if _group(key) == "teams" else [(key, value)]:
                group, _, rest = str(dotted).partition(".")
                if _group(group) == "teams" and _group(rest) in TEAMS:
                    dotted = rest
                elif _group(group) == "teams":
                    further.setdefault(_group(rest), rest.partition(".")[0].strip())
                elif _group(group) in further:
                    dotted = f"teams.{further[_group(group)]}{'.' * bool(rest)}{rest}"
                placed[dotted] = item
        return placed


@cache
def _preset(rules: str) -> Settings:
    return with_values(Settings(rules=rules, _origin=Origin(rules, frozenset({"rules"}))), PRESETS[rules])


@cache
def _defaults(rules: str) -> dict[str, Any]:
    return dict(flattened(_preset(rules)))


def _group(key: object) -> str:
    return str(key).partition(".")[0].strip().casefold()


def _own_keys() -> set[str]:
    return {part.name for part in fields(Settings)} | {ALL, NONE, "level"}
