"""What an object's name says: that it is a marker, or one of the import suffixes."""

import re
from dataclasses import dataclass
from typing import get_args

from defilade.engine.importing.model import MarkerKind

MARKER_KINDS: tuple[MarkerKind, ...] = get_args(MarkerKind)
TEAMS = ("red", "blue")  # every match has these two, and they come first
USUAL_TEAMS = (*TEAMS, "green", "yellow", "purple", "cyan", "white", "brown")  # in the order of `--bots`
PLAYER = "player"  # the label of the spawn at which a mission's player starts
KIND_SPELLINGS: dict[str, MarkerKind] = {
    **{kind: kind for kind in MARKER_KINDS},
    "spawn_point": "spawn", "spawnpoint": "spawn", "bomb_site": "site", "bombsite": "site",
    "patrolarea": "patrol_area", "patrol_route": "patrol", "choke_point": "choke", "chokepoint": "choke",
    "hold_point": "hold", "nav_area": "area", "play_area": "bounds", "ammunition": "ammo",
}  # fmt: skip

_COPY_NUMBER = re.compile(r"(?:\.(\d{3,})|[_\- ](0\d{2,}))$")  # Blender's ".001", and what others make of it
_WORD = re.compile(r"[^_\-. ]+")
_TEAM = "|".join(USUAL_TEAMS)
_JOINED = re.compile(rf"(?i)^(spawn|cover|site|patrol)(?=\d+$|(?:{_TEAM})\d*$)")  # "SpawnRed", "cover2"
_TEAM_NUMBER = re.compile(rf"(?i)(?:\b|(?<=_))(?:{'|'.join(TEAMS)})(?=\d+$)|(?<=^spawn.)(?:{_TEAM})(?=\d+$)")
# Godot's suffixes end a name after "-" or "_", or follow a "$" anywhere. Ours need the hyphen, as they are
# common words. Numbers, spaces, dots and underscores at the end do not count. `blender_export.py` cannot
# import this rule, so a test holds its copy to it.
_GODOTS = "convcolonly|colonly|convcol|col|navmesh|noimp"
_OURS = "nocol|concealment|destructible|explosive|movable|door|ladder|lift"
_SUFFIX = re.compile(rf"(?:[-_$]({_GODOTS})|-({_OURS}))(?:[\d\s._]|-(?=0\d\d))*$", re.IGNORECASE)
_DOLLAR_SUFFIX = re.compile(rf"\$({_GODOTS})", re.IGNORECASE)
# "patrol_White_House" names a place, so only a spawn's name gives a team other than red or blue.
_TEAMS_IN_NAMES = {"spawn": USUAL_TEAMS, "patrol": TEAMS, "patrol_area": TEAMS, "hold": TEAMS}


@dataclass(frozen=True, slots=True)
class MarkerName:
    kind: MarkerKind
    team: str | None = None
    label: str = ""


def split_copy_number(name: str) -> tuple[str, int]:
    """Split "Crate.002" into "Crate" and 2."""
    name = name.strip()
    found = _COPY_NUMBER.search(name)
    if not found:
        return name, 0
    return split_copy_number(name[: found.start()])[0], int(found[1] or found[2])


def words_of(name: str) -> list[str]:
    return _WORD.findall(name)


def suffixes(name: str) -> list[str]:
    """The import suffixes of "Barrel-convcol-explosive.001", in lower case."""
    found = []
    while suffix := _SUFFIX.search(name):
        found.append(suffix[1] or suffix[2])
        name = name[: suffix.start()]
    return [suffix.lower() for suffix in (*found, *_DOLLAR_SUFFIX.findall(name))]


def without_suffixes(name: str) -> str:
    """Shorten "Gate-door.001" to "Gate"."""
    while suffix := _SUFFIX.search(name):
        name = name[: suffix.start()]
    return name


def marker_name(name: str) -> MarkerName | None:
    """Read "spawn_red", "Site A.001" or "region-Long"; None if the name is no marker's."""
    name = _TEAM_NUMBER.sub(r"\g<0>_", _JOINED.sub(r"\1_", split_copy_number(name)[0]))
    words = list(_WORD.finditer(name))
    lower = [word[0].casefold() for word in words]
    if len(words) > 1 and lower[0] in USUAL_TEAMS and KIND_SPELLINGS.get(lower[1]) == "spawn":
        return MarkerName("spawn", lower[0])
    for length in (2, 1):
        if len(words) >= length and (kind := KIND_SPELLINGS.get("_".join(lower[:length]))):
            rest = words[length:]
            has_team = rest and lower[length] in _TEAMS_IN_NAMES.get(kind, ())
            team = rest.pop(0)[0].casefold() if has_team else None
            return MarkerName(kind, team, name[rest[0].start() : rest[-1].end()] if rest else "")
    return None


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which "stop_2" comes before "stop_10"."""
    pieces = re.findall(r"\d+|[^\d_\-. ]+", name.casefold())
    return [(int(piece), "") if piece.isdecimal() else (-1, piece) for piece in pieces]
