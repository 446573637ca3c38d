"""A plain Panda3D and Bullet shooter whose bots are Defilade's.

    python examples/hosted_game.py [LEVEL]

Move with W, A, S and D; Shift walks, C crouches, Space jumps, E opens a door, R reloads and the mouse aims.
The game owns the character controllers, the bullets, health, ammunition and respawning. `Game.frame` and
`Game.shoot` are where it talks to Defilade. `Game` needs no window.
"""

import io
import math
import random
import sys
from collections.abc import Sequence

import numpy as np
import trimesh
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d.bullet import (
    BulletCapsuleShape,
    BulletCharacterControllerNode,
    BulletRigidBodyNode,
    BulletTriangleMesh,
    BulletTriangleMeshShape,
    BulletWorld,
)
from panda3d.core import (
    AmbientLight,
    BitMask32,
    DirectionalLight,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexData,
    GeomVertexFormat,
    LineSegs,
    NodePath,
    Point3,
    Quat,
    TextNode,
    Vec3,
    WindowProperties,
    load_prc_file_data,
)
from PIL import Image

from defilade.components import Controls
from defilade.engine.physics.pose import Pose
from defilade.systems import Match
from defilade.systems.hosting import Host

RADIUS, HEIGHT, CROUCHED, EYE_DEPTH, STEP = 0.3, 1.8, 1.1, 0.15, 0.45  # metres
SPEED, ACCELERATION, GRAVITY, JUMP = 5.0, 35.0, 15.0, 1.0
DAMAGE, RATE, MAGAZINE, RELOAD, RESPAWN = 20, 9, 20, 3.0, 3.0
PHYSICS_STEP = 1 / 60  # seconds, at most
SOLID, SHOTS = BitMask32.bit(0), BitMask32.bit(1)

COLOURS = {"red": (0.85, 0.25, 0.2, 1), "blue": (0.2, 0.45, 0.95, 1)}

# Tell the bots what this game's bodies and guns can do.
SETTINGS = {
    "bodies.soldier": {"run_speed": SPEED, "jump_height": JUMP - 0.2, "tuck": 0},
    "weapons.rifle": {"damage": DAMAGE, "rate": RATE, "magazine": MAGAZINE, "reload_time": RELOAD},
    "kinds.rifleman.grenades": 0,
}


def heading(yaw: float, pitch: float) -> Vec3:
    turn = Quat()
    turn.set_hpr((yaw, pitch, 0))
    return turn.get_forward()


class Soldier:
    def __init__(self, game: "Game", team: str, at: Sequence[float], yaw: float, player: bool) -> None:
        self.game, self.team, self.home, self.home_yaw = game, team, Point3(*at), yaw
        self.body = game.host.add(team, at, yaw, player=player)
        self.path: NodePath | None = None
        self.kills = 0
        self.begin_life()

    def begin_life(self) -> None:
        self.health, self.loaded, self.look = 100.0, MAGAZINE, (self.home_yaw, 0.0)
        self.ready_at = self.hurt_at = self.game.time
        self.reloading = False
        self.asked = self.velocity = Vec3()
        self.set_capsule(self.home, HEIGHT)

    def set_capsule(self, feet: Point3 | None, height: float = HEIGHT) -> None:
        """Bullet cannot resize a character, so a change of stance makes a new one."""
        if self.path:
            self.game.physics.remove(self.path.node())
            self.path.remove_node()
        self.path, self.height = None, height
        if feet is not None:
            step = STEP if height == HEIGHT else STEP / 4  # Bullet needs that much room above its head
            node = BulletCharacterControllerNode(BulletCapsuleShape(RADIUS, height - 2 * RADIUS), step)
            node.set_gravity(GRAVITY)
            node.set_jump_speed(math.sqrt(2 * GRAVITY * JUMP))
            node.set_max_slope(55)
            node.set_into_collide_mask(SOLID | SHOTS)
            self.path = self.game.scene.attach_new_node(node)
            self.path.set_pos(feet + Vec3(0, 0, height / 2))
            self.game.physics.attach(node)

    @property
    def feet(self) -> Point3:
        return self.path.get_pos() - Vec3(0, 0, self.height / 2)

    @property
    def eye(self) -> Point3:
        return self.feet + Vec3(0, 0, self.height - EYE_DEPTH)

    @property
    def airborne(self) -> bool:
        return not self.path.node().is_on_ground()

    def obey(self, controls: Controls, seconds: float) -> None:
        """The same for a bot and for the player."""
        self.look = controls.look
        height = CROUCHED if controls.crouch else HEIGHT
        if height != self.height and not self.airborne and (controls.crouch or self.has_headroom()):
            self.set_capsule(self.feet, height)
        speed = SPEED / 2 if self.height == CROUCHED and not self.airborne else SPEED
        change = Vec3(*controls.move, 0) * speed - self.asked
        self.asked = self.asked + change.normalized() * min(change.length(), ACCELERATION * seconds)
        self.path.node().set_linear_movement(self.asked, False)
        if controls.jump and not self.airborne:
            self.path.node().do_jump()
        now = self.game.time
        if self.reloading and now >= self.ready_at:
            self.reloading, self.loaded = False, MAGAZINE
        elif not self.reloading and (controls.reload or not self.loaded):
            self.reloading, self.ready_at = True, now + RELOAD
        elif not self.reloading and controls.fire and now >= self.ready_at - 0.5 / RATE:
            self.loaded, self.ready_at = self.loaded - 1, max(self.ready_at, now) + 1 / RATE
            self.game.shoot(self)

    def has_headroom(self) -> bool:
        above = self.feet + Vec3(0, 0, HEIGHT)
        return not self.game.physics.ray_test_closest(above - Vec3(0, 0, 0.6), above, SOLID).has_hit()


class Game:
    def __init__(self, level: object = "courtyard", settings: dict | None = None) -> None:
        self.host = Host(level, SETTINGS | (settings or {}))
        self.scene, self.physics = NodePath("scene"), BulletWorld()
        self.time, self.random = 0.0, random.Random(self.host.match.settings.seed)
        self.soldiers: list[Soldier] = []
        self.tracers: list[tuple[float, Point3, Point3]] = []
        self.chat: list[str] = []
        # A real game has its own copy of the level. This one borrows the triangles that Defilade has read.
        self.parts = [(part, self.add_collider(part)) for part in self.host.match.level.imported.parts]
        self.doors = [(part.node, path) for part, path in self.parts if part.surface.fixture == "door"]

    def add_collider(self, part) -> NodePath:
        mesh, node, surface = BulletTriangleMesh(), BulletRigidBodyNode(), part.surface
        path = self.scene.attach_new_node(node)
        if len(part.faces) and not surface.navigation_only:
            for corners in part.vertices[part.faces].tolist():
                mesh.add_triangle(*map(tuple, corners))
            node.add_shape(BulletTriangleMeshShape(mesh, dynamic=False))
            node.set_into_collide_mask(
                SOLID.get_word() * surface.solid | SHOTS.get_word() * (surface.protection >= 1)
            )
            self.physics.attach(node)
        return path

    def add(self, team: str, at: Sequence[float], yaw: float = 0, player: bool = False) -> Soldier:
        self.soldiers.append(Soldier(self, team, at, yaw, player))
        return self.soldiers[-1]

    def add_teams(self, size: int, player: bool = False) -> None:
        """Start where a match of Defilade's own would."""
        for number, bot in enumerate(
            Match(self.host.match.level, {"red.bots": size, "blue.bots": size}).bots
        ):
            self.add(bot.team, bot.position, bot.transform.yaw, player and number == 0)

    def frame(self, seconds: float, players: dict[Soldier, Controls] | None = None) -> None:
        for s in self.living():
            self.host.report_pose(
                s.body, s.feet, s.look, velocity=s.velocity, crouched=s.height < HEIGHT, airborne=s.airborne
            )
            self.host.report_weapon(s.body, s.loaded, reserve=99, reloading=s.reloading)
            self.host.report_health(s.body, s.health)
        commands = self.host.update(seconds)
        for soldier in self.soldiers:
            if soldier.path and soldier.body in commands:
                soldier.obey(commands[soldier.body].controls, seconds)
                if soldier.team == self.soldiers[0].team:
                    self.chat += [f"{soldier.body.name}: {c.text}" for c in commands[soldier.body].callouts]
            elif soldier.path and soldier in (players or {}):
                soldier.obey(players[soldier], seconds)
                soldier.body.drive(use=players[soldier].use)  # doors are left to Defilade
        self.time += seconds
        self.swing_doors()
        self.move_bodies(seconds)
        self.heal_and_respawn(seconds)

    def living(self) -> list[Soldier]:
        return [soldier for soldier in self.soldiers if soldier.path]

    def swing_doors(self) -> None:
        for node, path in self.doors:
            pose = self.host.match.level.physics.poses.get(node) or Pose()
            path.set_pos_hpr(tuple(pose.of_points(np.zeros(3))), (pose.yaw, 0, 0))

    def move_bodies(self, seconds: float) -> None:
        before, steps = (
            {soldier: soldier.feet for soldier in self.living()},
            math.ceil(seconds / PHYSICS_STEP),
        )
        for _ in range(steps):
            self.physics.do_physics(seconds / steps, 0)
        for soldier, was in before.items() if steps else ():
            soldier.velocity = (soldier.feet - was) / seconds

    def heal_and_respawn(self, seconds: float) -> None:
        for soldier in self.soldiers:
            if soldier.path and soldier.feet.z < soldier.home.z - 100:
                self.hurt(soldier, 100, None)
            elif soldier.path and self.time > soldier.hurt_at + 3.5:
                soldier.health = min(soldier.health + 12 * seconds, 100)
            elif not soldier.path and self.time > soldier.hurt_at + RESPAWN:
                soldier.begin_life()
                self.host.report_respawn(soldier.body, soldier.home, soldier.home_yaw)

    def shoot(self, shooter: Soldier) -> None:
        spread = 0.5 + 2 * shooter.velocity.length() / SPEED  # degrees
        way = heading(*(self.random.gauss(angle, spread) for angle in shooter.look))
        start, end = shooter.eye, shooter.eye + way * 120
        hit = self.physics.ray_test_closest(start + way * RADIUS, end, SHOTS)
        end = Point3(hit.get_hit_pos()) if hit.has_hit() else end
        victim = next((s for s in self.living() if hit.has_hit() and s.path.node() == hit.get_node()), None)
        self.tracers = [*self.tracers[-20:], (self.time, start, end)]
        self.host.report_shot(shooter.body, start, end, victim and victim.body)
        if victim and victim.team != shooter.team:
            self.hurt(victim, DAMAGE, shooter)

    def hurt(self, victim: Soldier, damage: float, by: Soldier | None) -> None:
        victim.health, victim.hurt_at = victim.health - damage, self.time
        self.host.report_damage(victim.body, damage, by and by.body)
        if victim.health <= 0:
            victim.set_capsule(None)
            self.host.report_death(victim.body, by and by.body)
            if by:
                by.kills += 1

    def score(self) -> str:
        teams = dict.fromkeys(soldier.team for soldier in self.soldiers)
        return ", ".join(f"{team} {sum(s.kills for s in self.soldiers if s.team == team)}" for team in teams)


def flat_shaded(vertices: np.ndarray, faces: np.ndarray, colour: Sequence[float]) -> NodePath:
    corners = vertices[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    data = GeomVertexData("mesh", GeomVertexFormat.get_v3n3(), Geom.UH_static)
    rows = np.hstack((corners.reshape(-1, 3), normals.repeat(3, axis=0)))
    data.modify_array_handle(0).set_data(rows.astype("f4").tobytes())
    triangles, geom, node = GeomTriangles(Geom.UH_static), Geom(data), GeomNode("mesh")
    triangles.add_consecutive_vertices(0, len(rows))
    geom.add_primitive(triangles)
    node.add_geom(geom)
    path = NodePath(node)
    path.set_color(tuple(colour))
    path.set_transparency(colour[3] < 1)
    return path


def plain_colour(material) -> tuple[float, ...]:
    """Roughly sRGB, with the average of its texture."""
    *linear, alpha = material.colour
    picture = Image.open(io.BytesIO(material.texture)) if material.texture else Image.new("L", (1, 1), 255)
    return *(np.sqrt(linear) * np.asarray(picture.convert("RGB")).mean(axis=(0, 1)) / 255), alpha


class Window(ShowBase):
    """Draws a game, and plays its first soldier."""

    def __init__(self, game: Game) -> None:
        load_prc_file_data("", "audio-library-name null\nwin-size 1280 720")
        super().__init__()
        self.game, self.player, self.lines = game, game.soldiers[0], NodePath("tracers")
        self.yaw, self.pitch = self.player.look
        self.disableMouse()
        self.setBackgroundColor(0.55, 0.7, 0.88, 1)
        self.camLens.set_min_fov(60)
        self.camLens.set_near(0.1)
        self.win.request_properties(WindowProperties(cursor_hidden=True, title="A hosted game"))
        self.centred = False
        self.accept("escape", self.userExit)
        self.draw_level()
        self.figures = {soldier: self.figure(soldier) for soldier in game.soldiers[1:]}
        OnscreenText("+", pos=(0, -0.025), scale=0.12, fg=(1, 1, 1, 1), shadow=(0, 0, 0, 1))
        style = {"scale": 0.055, "fg": (1, 1, 1, 1), "bg": (0, 0, 0, 0.5), "align": TextNode.A_left}
        self.text = OnscreenText(parent=self.a2dTopLeft, pos=(0.05, -0.1), mayChange=True, **style)
        self.taskMgr.add(self.play, "play")

    def draw_level(self) -> None:
        self.game.scene.reparent_to(self.render)
        for part, path in self.game.parts:
            if part.visible and len(part.faces):
                flat_shaded(part.vertices, part.faces, plain_colour(part.material)).reparent_to(path)
        sun, sky = DirectionalLight("sun"), AmbientLight("sky")
        sun.color, sun.direction, sky.color = (0.45, 0.42, 0.36, 1), (0.3, 0.5, -0.8), (0.62, 0.64, 0.68, 1)
        for light in (sun, sky):
            self.render.set_light(self.render.attach_new_node(light))

    def figure(self, soldier: Soldier) -> NodePath:
        body = trimesh.creation.capsule(HEIGHT - 2 * RADIUS, RADIUS, count=(12, 12))
        gun = trimesh.creation.box((0.08, 0.7, 0.12)).apply_translation((0.15, 0.45, 0.45))
        path = self.render.attach_new_node("figure")
        flat_shaded(body.vertices, body.faces, COLOURS[soldier.team]).reparent_to(path)
        flat_shaded(gun.vertices, gun.faces, (0.1, 0.1, 0.1, 1)).reparent_to(path)
        return path

    def controls(self) -> Controls:
        down = self.mouseWatcherNode.is_button_down
        middle, pointer = (self.win.get_x_size() // 2, self.win.get_y_size() // 2), self.win.get_pointer(0)
        if self.centred and pointer.in_window:
            self.yaw -= 0.14 * (pointer.x - middle[0])
            self.pitch = min(max(self.pitch - 0.14 * (pointer.y - middle[1]), -89), 89)
        self.centred = self.win.move_pointer(0, *middle)
        way = heading(self.yaw, 0) * (down("w") - down("s")) + heading(self.yaw, 0).cross(Vec3.up()) * (
            down("d") - down("a")
        )
        move = way.normalized().xy * (0.55 if down("shift") else 1)
        keys = {"fire": "mouse1", "jump": "space", "crouch": "c", "reload": "r", "use": "e"}
        return Controls(
            move=tuple(move), look=(self.yaw, self.pitch), **{name: down(key) for name, key in keys.items()}
        )

    def play(self, task):
        game, player = self.game, self.player
        game.frame(min(self.clock.dt, 0.1), {player: self.controls()})
        if player.path:
            self.camera.set_pos_hpr(player.eye, (*player.look, 0))
        for soldier, figure in self.figures.items():
            figure.show() if soldier.path else figure.hide()
            if soldier.path:
                figure.set_pos_hpr_scale(
                    soldier.path.get_pos(), (soldier.look[0], 0, 0), (1, 1, soldier.height / HEIGHT)
                )
        lines = LineSegs()
        lines.set_color(1, 0.9, 0.4)
        for fired_at, start, end in game.tracers:
            if game.time - fired_at < 0.15:
                lines.move_to(start - Vec3(0, 0, 0.25))
                lines.draw_to(end)
        self.lines.remove_node()
        self.lines = self.render.attach_new_node(lines.create())
        self.lines.set_light_off()
        status = f"Health {player.health:.0f}, rounds {'...' if player.reloading else player.loaded}"
        self.text.text = "\n".join([game.score(), status if player.path else "You are down", *game.chat[-3:]])
        return task.cont


def main(level: str = "courtyard") -> None:
    game = Game(level)
    game.add_teams(3, player=True)
    Window(game).run()


if __name__ == "__main__":
    main(*sys.argv[1:2])
