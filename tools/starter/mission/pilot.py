"""A scripted player for tests. It only writes `Controls`, and shoots only at what is on its screen."""

import math

from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.systems import Bot, HudMarker, HudText, Mission
from defilade.tools.testing import Scenario

Point = tuple[float, float, float]

TURN = 15.0  # degrees a tick
VIEW = 55.0  # degrees to either side
ON_TARGET = 0.35  # metres from the mark within which it fires
CHEST = 0.75  # of the height of the eyes
NEAR = 0.35  # metres from a corner of its path
STUCK = 1.0  # m/s


class Pilot:
    def __init__(self, s: Scenario) -> None:
        assert isinstance(s.match.mode, Mission)
        self.s, self.mission = s, s.match.mode
        s.match.take_over(self.player)

    @property
    def player(self) -> Bot:
        return self.mission.player

    def walk(self, *places: str | tuple[float, float], crouch: bool = False) -> None:
        """Go to each place in turn, and open any door on the way."""
        for place in places:
            goal = self.s.place(place)
            for _ in range(30 * self.s.world.tick_rate):
                if math.dist(self.player.position[:2], goal[:2]) < NEAR:
                    break
                self._head_for(goal, crouch=crouch)
                self.s.step()
            else:
                raise AssertionError(f"The player did not get to {place}.")
        self.player.drive(move=(0, 0))

    def play(self) -> None:
        """One tick of a whole game: fight whoever shows, or else follow the objective's marker."""
        player, hud = self.player, self.s.match.hud()
        player.drive(move=(0, 0), fire=False, use=False)
        enemy = self._nearest_enemy()
        if any(isinstance(item, HudText) and item.action == "retry" for item in hud):
            player.drive(retry=True)
        elif enemy:
            self._fight(enemy)
        elif player.under_fire and player.threat:  # the HUD points to where shots come from
            self._turn_to(player.threat.eye)
        elif any(isinstance(item, HudText) and item.action == "use" for item in hud):
            player.drive(use=True)
        elif player.health.current > 0.6 * player.health.maximum:
            player.reload()
            if marker := next((item for item in hud if isinstance(item, HudMarker)), None):
                self._head_for(marker.position)
        self.s.step()

    def _fight(self, enemy: Bot) -> None:
        """Aim at the chest, or at the head of one in cover, and sidestep while being shot at."""
        player, (x, y, z) = self.player, enemy.position
        chest = x, y, z + CHEST * enemy.body.eye_height
        error = self._turn_to(chest if player.sight.has_shot(player.eye, chest) else enemy.eye)
        player.drive(fire=math.radians(error) * player.distance_to(chest) < ON_TARGET)
        if player.under_fire:
            yaw, pace = math.radians(player.transform.yaw), self._side() / 2
            player.drive(move=(math.cos(yaw) * pace, math.sin(yaw) * pace))

    def _side(self) -> int:
        return 1 if int(self.s.time / 2) % 2 else -1

    def _nearest_enemy(self) -> Bot | None:
        player = self.player
        enemies = (bot for bot in self.s.match.bots if bot.alive and bot.team != player.team)
        ahead = (bot for bot in enemies if abs(self._turns_to(bot.eye)[0]) < VIEW)
        seen = (bot for bot in ahead if player.sight.has_shot(player.eye, bot.eye))
        return min(seen, key=lambda bot: player.distance_to(bot.position), default=None)

    def _head_for(self, goal: Point, crouch: bool = False) -> None:
        player, level = self.player, self.s.level
        on_foot = dict.fromkeys(("jump", "drop", "vault", "glass"), math.inf)
        ground = level.navmesh.nearest((goal[0], goal[1], player.position[2]), 2.0) or goal
        path = level.navmesh.path(player.position, ground, on_foot)
        corners = path.points if path.status is PathStatus.COMPLETE else []
        here = player.position
        x, y, _ = next((each for each in corners if math.dist(each[:2], here[:2]) > NEAR), goal)
        metres = max(math.dist((x, y), here[:2]), NEAR)
        way = (x - here[0]) / metres, (y - here[1]) / metres
        self._turn_to((x, y, player.eye[2]))
        hit = level.physics.ray(
            player.eye, (here[0] + way[0], here[1] + way[1], player.eye[2]), Layer.MOVEMENT
        )
        part = hit and level.physics.parts[hit.part]
        is_shut = bool(part and part.surface.fixture == "door" and part.node not in level.physics.poses)
        if not is_shut and math.hypot(*player.body.velocity) < STUCK:  # step round whatever is in the way
            side = self._side()
            way = (way[0] - side * way[1]) / 1.5, (way[1] + side * way[0]) / 1.5
        player.drive(move=way, crouch=crouch, use=is_shut and not player.controls.use)

    def _turns_to(self, point: Point) -> tuple[float, float]:
        """The change of yaw and of pitch that would put the crosshair on it."""
        dx, dy, dz = (there - here for here, there in zip(self.player.eye, point, strict=True))
        yaw, pitch = math.degrees(math.atan2(-dx, dy)), math.degrees(math.atan2(dz, math.hypot(dx, dy)))
        return (yaw - self.player.transform.yaw + 180) % 360 - 180, pitch - self.player.transform.pitch

    def _turn_to(self, point: Point) -> float:
        """Move the mouse, and return the degrees that the crosshair was off by."""
        turns, look = self._turns_to(point), self.player.controls.look
        yaw, pitch = (now + max(-TURN, min(turn, TURN)) for now, turn in zip(look, turns, strict=True))
        self.player.drive(look=(yaw % 360, max(-85, min(pitch, 85))))
        return math.hypot(*turns)
