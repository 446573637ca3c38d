"""One kind's model, fitted to the bodies that wear it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from panda3d.core import LMatrix4, NodePath

from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError, suggestion
from defilade.engine.files import find_named_file
from defilade.engine.importing.gltf.rig import Rig, RigMesh, import_rig
from defilade.engine.importing.level_files import listed
from defilade.engine.parsing import folded, name_key
from defilade.engine.vectors import as_vec3
from defilade.systems.settings import Kind
from defilade.systems.settings.roster import ANIMATIONS
from defilade.tools.viewer.characters.clips import Clip
from defilade.tools.viewer.characters.naming import Skeleton, guess_animation
from defilade.tools.viewer.characters.posing import Animator, Doings
from defilade.tools.viewer.characters.skin import Skin
from defilade.tools.viewer.scene.figure_pose import (
    CROUCH_DROP,
    FALL_SECONDS,
    STANDARD_HEIGHT,
    THROW_SECONDS,
    BodyStates,
)
from defilade.tools.viewer.scene.gun_model import Gun
from defilade.tools.viewer.scene.meshes import unit

__all__ = ["Character"]

_NONE = "none"  # in place of an animation's name, for a role that is to have none
_ON_THE_SPOT = ("walk", "run", "strafe", "crouch", "climb", "jump", "vault")  # how those roles begin
_FLATTEST = 0.62  # of its height, to which a model is pressed so that it crouches as low as its body
_GUN_SCALE = np.array([[1.5], [1.05], [1.2]])  # across, along and up: stouter, to be seen from afar
_FURTHEST_HAND = 100.0  # metres from its body
_LYING = 0.1  # of its height: how far a toppled model is lifted out of the ground


class Character:
    """Raises an `InputError` if the model is of no use. Lesser faults are listed in `problems`."""

    def __init__(self, kind: Kind, key: str, level_files: Sequence[str | Path] = ()) -> None:
        self._key, self._file = key, Path(kind.model).name
        self.problems: list[str] = []
        path = next(find_named_file(kind.model, level_files), kind.model)
        rig = import_rig(str(path)).turned(180 + kind.model_yaw)  # a glTF model faces -Y
        skeleton = Skeleton.of(rig)
        meshes = self._shown_meshes(rig, skeleton, kind)
        self._skin = Skin(rig, meshes, skeleton.trunk)
        self._animator = animator = Animator(rig, skeleton, self._clips(rig, kind))
        self.vertex_count = self._skin.vertex_count
        # What it holds has no part in its height.
        body = [mesh for mesh in meshes if mesh.is_skinned or not skeleton.hands[mesh.node]] or meshes
        outline = self._skin if body == meshes else Skin(rig, body, skeleton.trunk)
        stills = np.stack([animator.still(), animator.still("crouch", crouched=True)])
        standing, crouching = outline.points(stills)[..., 2]
        self._floor, self._height = float(standing.min()), float(np.ptp(standing))
        if not 0 < self._height < np.inf:
            raise InputError(f"{kind.model}: has no height. Check its scale, and export it again.")
        wanted = (1 - CROUCH_DROP) * self._height / max(float(crouching.max()) - self._floor, 1e-9)
        self._pressed = min(max(wanted, _FLATTEST), 1.0)
        self._grip = skeleton.grip
        if self._grip is not None:  # the gun is to point straight ahead when the model aims
            self._in_hand = np.linalg.pinv(animator.still("aim")[self._grip, :3, :3])

    def draw(
        self, root: NodePath, bodies: BodyStates, doings: Doings, guns: Sequence[Gun | None], time: float
    ) -> dict[int, Vec3]:
        """Returns where the muzzle of each bot's gun is."""
        muzzles = {}
        worlds = self._animator.matrices(bodies, doings, time)
        worlds[..., 2, 3] -= self._floor
        worlds[..., :3, :] *= (bodies.height / self._height)[:, None, None, None]
        hands = worlds[:, self._grip or 0].copy()
        pressed = 1 - (1 - self._pressed) * bodies.crouch * bodies.alive
        worlds[..., 2, :] *= pressed[:, None, None]
        nodes = self._skin.nodes(worlds, bodies.tint)
        fallen = np.where(
            bodies.alive | self._animator.can_die, 0, np.minimum(bodies.since_death / FALL_SECONDS, 1) ** 2
        )
        places = bodies.position + np.outer(fallen * bodies.height * _LYING, (0, 0, 1))
        for row, (node, gun) in enumerate(zip(nodes, guns, strict=True)):
            node.set_pos_hpr(tuple(places[row]), (bodies.facing[row], 90 * fallen[row], 0))
            node.reparent_to(root)
            if gun and self._grip is not None:
                placed, size = np.eye(4), _GUN_SCALE * bodies.height[row] / STANDARD_HEIGHT
                placed[:3, :3] = unit((hands[row, :3, :3] @ self._in_hand).T) * size
                placed[3, :3] = worlds[row, self._grip, :3, 3]
                if not (np.abs(placed).max() < _FURTHEST_HAND and abs(np.linalg.det(placed)) > 1e-6):
                    continue  # the hand is scaled to nothing, or flung away
                held = gun.node()
                held.set_mat(LMatrix4(*placed.ravel()))
                held.reparent_to(node)
                muzzles[int(bodies.ids[row])] = as_vec3(root.get_relative_point(held, gun.muzzle))
                if self._has_own_weapon or bodies.since_throw[row] < THROW_SECONDS:
                    held.detach_node()
        return muzzles

    def _shown_meshes(self, rig: Rig, skeleton: Skeleton, kind: Kind) -> list[RigMesh]:
        """Models often come with every prop in their hands at once, so those are left out unless named."""

        def called(name: str, setting: str) -> list[int]:
            nodes = [node for node, own in enumerate(rig.names) if folded(own) == folded(name)]
            if not nodes:
                self._lacks(setting, "mesh", name, [mesh.name for mesh in rig.meshes])
            return nodes

        hidden = skeleton.under(
            [node for name in kind.hidden_meshes for node in called(name, "hidden_meshes")]
        )
        weapon = skeleton.under(called(kind.weapon_mesh, "weapon_mesh") if kind.weapon_mesh else [])
        self._has_own_weapon = bool(weapon.any())
        props = skeleton.hands & ~weapon & any(mesh.is_skinned for mesh in rig.meshes)
        shown = [
            mesh
            for mesh in rig.meshes
            if not (hidden[mesh.node] or (props[mesh.node] and not mesh.is_skinned))
        ]
        if not shown:
            raise InputError(f'{kind.model}: has no mesh left to draw. Shorten "{self._key}.hidden_meshes".')
        return shown

    def _clips(self, rig: Rig, kind: Kind) -> dict[str, Clip]:
        given = {name_key(role): name for role, name in kind.animations.items()}
        known = {folded(name): name for name in rig.animations}
        clips = {}
        for role in ANIMATIONS:
            asked = given.get(name_key(role), "")
            if folded(asked) == _NONE and _NONE not in known:
                continue
            if asked and folded(asked) not in known:
                self._lacks(f"animations.{role}", "animation", asked, rig.animations)
            if name := known.get(folded(asked)) or guess_animation(role, rig.animations):
                try:
                    clips[role] = Clip.of(rig, rig.channels(name), in_place=role.startswith(_ON_THE_SPOT))
                except InputError as error:
                    self.problems.append(f'{self._file}: the animation "{name}" is left out: {error}')
        if not clips and len(rig.animations) == 1 and not (given or self.problems):
            clips["idle"] = Clip.of(rig, rig.channels(rig.animations[0]), in_place=True)
        elif not clips and rig.animations and not (given or self.problems):
            self.problems.append(
                f"{self._file}: what its animations are for cannot be told from their names "
                f'({listed(rig.animations)}). Say so in "{self._key}.animations".'
            )
        self.problems += [f"{self._file}: {problem.message}" for problem in rig.problems]
        return clips

    def _lacks(self, setting: str, what: str, name: str, names: list[str]) -> None:
        cure = suggestion(name, names) or f" It has {listed(names) or 'none'}."
        self.problems.append(
            f'"{self._key}.{setting}": {self._file} has no {what} "{name}", so the default is used.{cure}'
        )
