"""Guesses what a rig's animations and bones are from their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags
from defilade.engine.importing.gltf.rig import Rig

__all__ = ["Skeleton", "guess_animation", "words_of"]

_WORD = re.compile(r"\d+[Hh](?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MEANINGS = {
    "idle": "idle|breathing",
    "stand": "stand|standing",
    "walk": "walk|walking",
    "run": "run|running|jog|jogging|sprint|sprinting",
    "back": "back|backward|backwards|bwd",
    "strafe": "strafe|strafing",
    "left": "left|l",
    "right": "right|r",
    "crouch": "crouch|crouching|crouched|duck|sneak|sneaking|kneel|kneeling",
    "jump": "jump|jumping|fall|falling|air",
    "climb": "climb|climbing|ladder",
    "vault": "vault|vaulting|mantle",
    "aim": "aim|aiming|pointing",
    "shoot": "shoot|shooting|fire|firing",
    "reload": "reload|reloading",
    "throw": "throw|throwing|toss|grenade",
    "use": "use|interact",
    "hit": "hit|hurt|damage|flinch|pain",
    "die": "die|dying|death|dead",
    "gun": "rifle|gun|ranged|2h|weapon",
    "forward": "forward|fwd",
    "other": "melee|sword|punch|kick|attack|block|spell|spellcast|sit|sitting|lie|swim|swimming|dodge"
    "|roll|turn|start|stop|land|enter|exit|to|pose",
}
_MEANING_OF = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split("|")}
# What a name must mean, best first. A role that is not here goes by its own words.
_SPELLINGS = {
    "idle": ("idle", "stand"),
    "strafe_left": ("strafe left", "run strafe left", "run left", "walk strafe left", "walk left"),
    "strafe_right": ("strafe right", "run strafe right", "run right", "walk strafe right", "walk right"),
    "crouch": ("crouch idle", "crouch", "crouch aim", "crouch aim idle"),
    "crouch_walk": ("crouch walk", "crouch forward", "crouch run"),
    "jump": ("jump idle", "jump"),
    "aim": ("aim", "aim idle", "idle gun"),
    "shoot": ("shoot", "shoot idle"),
    "die": ("die", "die back", "die left", "die right"),
}
_WITH_A_GUN = ("aim", "shoot", "reload")

_SPINE = re.compile("spine|chest|torso|abdomen")
_HEAD = re.compile("neck|head")
_FOREARM = re.compile("forearm|lowerarm|armlower|elbow|hand|wrist")
_THIGH = re.compile("thigh|upperleg|upleg|legupper")
_GRIPS = tuple(map(re.compile, ("slot|socket|weapon|grip", "hand|fist|palm", "wrist", "arm")))  # best first


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def guess_animation(role: str, names: Iterable[str]) -> str | None:
    """The plainest name that means that and nothing else. With a weapon, one that names a gun is best."""
    ranked = []
    for name in names:
        words = words_of(name)
        meanings = {_MEANING_OF[word] for word in words if word in _MEANING_OF}
        guns = sum(_MEANING_OF.get(word) == "gun" for word in words) * (role in _WITH_A_GUN)
        for rank, spelling in enumerate(_SPELLINGS.get(role, (role.replace("_", " "),))):
            if (wanted := set(spelling.split())) <= meanings <= wanted | {"gun", "forward", "stand"}:
                ranked.append((rank, -guns, len(words), len(name), name))
    return min(ranked)[-1] if ranked else None


@dataclass(frozen=True, slots=True, eq=False)
class Skeleton:
    """The nodes that the viewer turns by itself, where the rig has them. Flags are for each node."""

    below: Flags  # (n, n): whether the second is the first or lies under it
    spine: int | None
    limbs: list[int]  # where the arms and the neck leave the spine
    grip: int | None  # the right hand, or what it has for holding things
    legs: list[tuple[int, int, int | None]]  # thigh, shin and foot
    trunk: Flags  # what a shirt covers
    hands: Flags

    def under(self, nodes: list[int]) -> Flags:
        return np.asarray(self.below[nodes].any(axis=0))

    @classmethod
    def of(cls, rig: Rig) -> "Skeleton":
        below = np.eye(len(rig.names), dtype=bool)
        for node, parent in reversed(list(enumerate(rig.parents))):
            if parent >= 0:
                below[parent] |= below[node]
        # Controls, such as an IK target, move no mesh.
        moved = [rig.bone_nodes[np.unique(mesh.bones[mesh.weights > 0])] for mesh in rig.meshes]
        bones = np.flatnonzero(below[:, np.concatenate(moved)].any(axis=1)).tolist()
        words = [words_of(name) for name in rig.names]

        def matching(pattern: re.Pattern[str], among: Iterable[int] = bones) -> list[int]:
            return [node for node in among if pattern.search("".join(words[node]))]

        def child_of(node: int) -> int | None:
            """The one with most below it, and so not a twist bone."""
            children = (each for each in bones if rig.parents[each] == node)
            return max(children, key=lambda each: below[each].sum(), default=None)

        thighs = [each for each in matching(_THIGH) if rig.parents[each] not in matching(_THIGH)]
        spine = next((each for each in matching(_SPINE) if not below[each, thighs].any()), None)
        right = [node for node in bones if {"r", "right"} & set(words[node])]
        grip = next((found[0] for pattern in _GRIPS if (found := matching(pattern, right))), None)
        legs = [(thigh, shin, child_of(shin)) for thigh in thighs if (shin := child_of(thigh)) is not None]
        ends, back = [*matching(_FOREARM), *matching(_HEAD)], matching(_SPINE)
        limbs = [n for n in bones if rig.parents[n] in back and n not in back and below[n, ends].any()]
        hands = np.asarray(below[matching(_FOREARM)].any(axis=0))
        trunk = ~hands & ~below[matching(_HEAD)].any(axis=0) & (True if spine is None else below[spine])
        return cls(below, spine, limbs, grip, legs, trunk, hands)
