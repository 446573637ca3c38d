"""The format of a saved match, and the migration from older ones.

Format 1 named classes by their modules, and kept a team's knowledge in several stores. Bodies, weapons,
beliefs, the score, props and users' data come through. Plans that were under way are made afresh.
Up to format 2, the built-in keys of blackboards were named as a user's are.
"""

import hashlib
import importlib
from collections.abc import Callable, Mapping
from typing import Any

from defilade.components import NEVER, Contact, Memory, Orders
from defilade.components.memory import Danger
from defilade.engine.behaviour import Blackboard, TreeState
from defilade.engine.behaviour.blackboard import BUILT_IN
from defilade.engine.errors import InputError
from defilade.engine.level import Level
from defilade.engine.plain_data import from_plain, stable_tag, to_plain
from defilade.systems.arena import Arena
from defilade.systems.cover.claims import release
from defilade.systems.retake.assignments import ASSIGNMENT
from defilade.systems.settings import Settings

SNAPSHOT_FORMAT = 3
_RENAMED = {"Task": "Assignment"}
# Where format 1's other classes, which only a user's data can hold, are to be found wherever they move.
_PACKAGES = ("navigation", "navigation.crowd", "physics", "tactical", "importing", "level", "behaviour")
# The built-in entries of blackboards that are gone, or that hold something else now.
_DROPPED = ("order", "grenade to throw", "dangers", "refuge", "way in", "team memory")
# Its other built-in entries.
_KEPT = (
    "ammunition to fetch", "an enemy has been seen", "angle", "arrived to search", "attention", "defuser",
    "enemy last known at the bomb", "first entries are ready", "forced role", "glance", "hurrying",
    "last fan", "looked for ammunition", "patrol", "personality", "recovering", "resting", "role", "squad",
    "squads", "strafing side", "task", "went to cover wounded",
)  # fmt: skip
_KEPT_OF_A_SQUAD = ("id", "members", "fit", "roles_for", "blackboard")


def current_format(snapshot: Mapping[str, Any]) -> Mapping[str, Any]:
    """What `Match.save` returned in any release, as this one would have saved it."""
    if (
        snapshot.get("format") not in (1, 2, SNAPSHOT_FORMAT)
        or not {"level", "settings", "world"} <= snapshot.keys()
    ):
        raise InputError(
            f"This is not a saved match of format {SNAPSHOT_FORMAT} or older. Pass what Match.save() "
            "returned, or upgrade Defilade if a newer one saved it."
        )
    if snapshot["format"] == SNAPSHOT_FORMAT:
        return snapshot
    if snapshot["format"] == 2:
        world = _mended(snapshot["world"], _give_both_names)
    else:
        world = _mended(snapshot["world"], _rename)
        _migrate(world, Settings().with_values(from_plain(snapshot["settings"])))
    return {**snapshot, "format": SNAPSHOT_FORMAT, "world": world}


def bake_digest(level: Level) -> str:
    """It changes with the numbering of cells and cover spots, as with a new release or a new Recast."""
    level = level.as_built or level
    return hashlib.sha256(level.tactical.positions.tobytes() + level.cover.position.tobytes()).hexdigest()[
        :16
    ]


def forget_the_bake(arena: Arena) -> None:
    """Drops what names cells, cover spots or ways in by number. Each is worked out again when needed."""
    for side in arena.sides:
        side.state.internals = Blackboard()
    for bot in arena.rows:
        release(bot)
        del bot.blackboard[ASSIGNMENT]
        bot.alert()


def _mended(data: Any, mend: Callable[[dict[str, Any]], None]) -> Any:
    """A copy, in which `mend` has been at each dict."""
    if isinstance(data, list):
        return [_mended(item, mend) for item in data]
    if not isinstance(data, dict):
        return data
    copy = {key: _mended(item, mend) for key, item in data.items()}
    mend(copy)
    return copy


def _give_both_names(saved: dict[str, Any]) -> None:
    """Each entry of a blackboard goes on answering to a built-in key and to a user's."""
    if saved.get("$") == stable_tag("Blackboard"):
        entries = saved["of"]["values"]["of"]
        entries += [[f"{BUILT_IN}{name}", value] for name, value in entries]


def _rename(saved: dict[str, Any]) -> None:
    """An object of one of Defilade's classes gets today's name for it."""
    module, _, name = str(saved.get("$")).partition(":")
    if module.startswith("defilade."):
        saved["$"] = stable_tag(_RENAMED.get(name, name)) or _public_tag(module, name)


def _public_tag(module: str, name: str) -> str:
    packages = (f"defilade.engine.{package}" for package in _PACKAGES)
    homes = (
        home for home in packages if module.startswith(home) and hasattr(importlib.import_module(home), name)
    )
    return f"{next(homes, module)}:{name}"


def _by_class(objects: list[dict[str, Any]]) -> dict[str, Any]:
    """The fields of Defilade's own objects, by the name of each one's class."""
    return {each["$"].partition(":")[2]: each["of"] for each in objects if each["$"].startswith("defilade")}


def _entries(blackboard: dict[str, Any]) -> dict[str, Any]:
    """Its entries. Then those that are to go are dropped from it, and the other built-in ones renamed."""
    values = blackboard["of"]["values"]
    entries = dict(values["of"])
    values["of"] = [
        [BUILT_IN + name if name in _KEPT else name, value]
        for name, value in entries.items()
        if name not in _DROPPED
    ]
    return entries


def _migrate(world: dict[str, Any], settings: Settings) -> None:
    bots = {}
    for entity, components in world["entities"]:
        held = _by_class(components)
        held.get("Steering", {}).pop("route", None)  # the path is planned again, from the goal
        if {"Soldier", "Mind", "Memory", "Team"} <= held.keys():
            bots[entity] = held
            components.append(_migrate_bot(held, settings))
    resources = _by_class(world["resources"])
    gone = (":Sightings", ":PlanCounts")
    world["resources"] = [
        r for r in world["resources"] if not (r["$"].startswith("defilade") and r["$"].endswith(gone))
    ]
    if "Bomb" in resources:
        resources["Bomb"]["defuse_time"] = settings.retake.defuse_time
    states = resources["SideStates"]["teams"] = resources["SideStates"]["teams"]["of"]
    for team, state in enumerate(states):
        enemies = {entity: held for entity, held in bots.items() if held["Team"]["index"] != team}
        _migrate_side(state["of"], resources, enemies)
        state["of"]["plans"] = resources["PlanCounts"]["made"]["of"][team] if "PlanCounts" in resources else 0


def _migrate_bot(held: dict[str, Any], settings: Settings) -> Any:
    """Return its `Orders`. One that no squad gave was a test's or a script's, and stands."""
    mind, memory = held["Mind"], held["Memory"]
    entries = _entries(mind["blackboard"])
    mind["priority"] = mind["action"] = to_plain(TreeState())
    mind["situation"] = None
    contacts = dict(memory["leads"]["of"]) | dict(memory["contacts"]["of"])
    for enemy, (damage, time) in from_plain(memory.pop("dealt")).items():
        if enemy in contacts:
            contacts[enemy]["of"] |= {"harm": damage, "harm_at": time}
    dangers = (each["of"] for each in entries.get("dangers", {"of": []})["of"])
    reach = settings.grenades.reach
    memory["dangers"] = to_plain(
        tuple(Danger(from_plain(d["place"]), d["known_at"], d["until"], reach) for d in dangers)
    )
    memory["focus"] = Memory().focus
    order = None if entries.get("squad") else from_plain(entries.get("order"))
    return to_plain(Orders(order, pinned=order is not None))


def _migrate_side(state: dict[str, Any], resources: dict[str, Any], enemies: dict[int, Any]) -> None:
    if squads := _entries(state["blackboard"]).get("squads"):
        squads["of"]["planning"] = []
        for _, squad in squads["of"]["by_id"]["of"]:
            squad["of"] = {name: squad["of"][name] for name in _KEPT_OF_A_SQUAD}
    del state["workings"]
    state["internals"] = to_plain(Blackboard())
    del state["radio"]
    state["tree"], state["began_at"] = to_plain(TreeState()), resources["Rounds"]["started_at"]
    state["memory"] = to_plain(Memory(_reports(resources.get("Sightings"), enemies)))


def _reports(sightings: dict[str, Any] | None, enemies: dict[int, Any]) -> dict[int, Contact]:
    known, hits = (from_plain(sightings[name]) if sightings else () for name in ("known", "hits"))
    reports = {}
    for enemy, held in enemies.items():
        if enemy < len(known) and known[enemy]["time"] > NEVER and held["Health"]["alive"]:
            time, feet, eye, _, since = known[enemy].tolist()
            report = reports[enemy] = Contact(
                enemy, "sight", time, feet, eye, seen_at=time, spot=feet, since=since
            )
            report.full_health, (report.harm, report.harm_at) = (
                held["Health"]["maximum"],
                hits[enemy].tolist(),
            )
    return reports
