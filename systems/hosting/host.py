"""The one object that a host talks to: it takes reports, runs ticks, and gives back commands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, cast

from defilade.components import Controls
from defilade.components.grenades import FRAG
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError
from defilade.engine.level import Level
from defilade.engine.settings import spelt
from defilade.engine.vectors import as_vec3, checked_point, turn
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.thinking import stop_thinking
from defilade.systems.combat.bullets import note_shot
from defilade.systems.combat.damage import come_under_fire, kill, suffer, take_out_of_play
from defilade.systems.combat.grenades import launch
from defilade.systems.hosting.commands import Commands
from defilade.systems.hosting.mode import Hosted
from defilade.systems.match.match import Match, Plugin
from defilade.systems.match.spawning import interrupt, spawn
from defilade.systems.perception.hearing import make_noise
from defilade.systems.recording import Recorder
from defilade.systems.settings import Settings
from defilade.systems.signals import Hurt

_LONGEST_FRAME = 0.25  # seconds; the rest of a longer one is dropped
_TELEPORT = 60.0  # m/s, above which a change of place is no velocity
_FARTHEST = 1e5  # metres from the origin
_UNTIL_TOLD = 1e6  # seconds that a reported reload lasts


class Host:
    """Bots in a game that owns their bodies. Each frame: report what has happened, then call `update`."""

    def __init__(
        self,
        level: Level | str | Path,
        settings: Settings | Mapping[str, Any] | None = None,
        *,
        plugins: Sequence[Plugin] = (),
        brains: Mapping[str, Brain] | None = None,
    ) -> None:
        settings = settings if isinstance(settings, Settings) else Settings().with_values(settings or {})
        if settings.mode != Settings().mode or settings.starts:
            raise InputError(
                'A host makes its own rules. Leave out "mode" and "starts", and give bots orders.'
            )
        empty = settings.with_values({f"{team}.bots": 0 for team in settings.team_names})
        self.match = Match(level, empty, plugins=plugins, brains=brains, mode=Hosted)
        self._arena, self._step = self.match.arena, self.match.step
        self._asked = cast(Hosted, self.match.mode).asked
        self._owed = 0.0  # seconds that no tick has been run for
        self._elapsed = 0.0  # seconds since the frame that last ran a tick
        self._tracked: dict[int, Vec3] = {}  # where each body was then, unless its velocity is reported
        self._leaving: set[int] = set()

    def add(
        self, team: str, at: Vec3, yaw: float = 0.0, *, kind: str | None = None, player: bool = False
    ) -> Bot:
        """A new body with its feet at `at`. A `player` has no brain, and is sensed and fought as usual."""
        at, yaw = _point(at, "The place of a new body"), _number(yaw, "The yaw of a new body")
        body = self.match.spawn(team, None if player else at, yaw, kind)
        self.match.take_over(body, player)
        self._place(body, at, yaw)
        return body

    def remove(self, body: Bot) -> None:
        """It leaves without dying."""
        body = self._body(body)
        interrupt(self._arena, body)
        take_out_of_play(body)
        self._leaving.add(body.id)
        self.match.tree.node(body.id).queue_free()

    def report_pose(
        self,
        body: Bot,
        feet: Vec3,
        look: tuple[float, float] | None = None,
        *,
        velocity: Vec3 | None = None,
        crouched: bool = False,
        airborne: bool = False,
    ) -> None:
        """`look` is a yaw and a pitch; without it, a bot looks where it asked to.

        Without a `velocity`, that is worked out from the places reported.
        """
        body = self._body(body)
        feet = _point(feet, f"{body.name}'s position")
        moving = None if velocity is None else _point(velocity, f"{body.name}'s velocity")
        if look is not None:
            body.controls.look = body.transform.yaw, body.transform.pitch = _look(look, body)
        if moving is None:
            self._tracked.setdefault(body.id, body.position)
        else:
            self._tracked.pop(body.id, None)
            body.body.velocity = moving
        body.transform.position, body.body.crouched, body.body.airborne = feet, bool(crouched), bool(airborne)
        body.body.eye_height = body.shape.crouched_eye_height if crouched else body.standing_eye_height

    def report_shot(self, by: Bot | None, start: Vec3, end: Vec3, victim: Bot | None = None) -> None:
        """A round that has flown. It is heard, and frightens those whom it passes; its damage is apart."""
        shooter, struck = self._anyone(by), self._anyone(victim)
        start, end = _point(start, "A shot's start"), _point(end, "A shot's end")
        if shooter and not shooter.inventory.weapons:
            raise InputError(f"{shooter.name} is unarmed, and cannot have fired. Give its kind a weapon.")
        note_shot(self._arena, shooter, start, end, struck)
        if shooter:
            shooter.weapon.loaded = max(shooter.weapon.loaded - 1, 0)

    def report_damage(
        self, victim: Bot, damage: float, by: Bot | None = None, origin: Vec3 | None = None
    ) -> None:
        """It lowers the victim's health and never kills it. Given `by` or `origin`, it is felt from there."""
        victim, attacker = self._body(victim), self._anyone(by)
        damage = _number(damage, f"The damage to {victim.name}", least=0)
        source = (attacker or victim).eye if origin is None else _point(origin, "The origin of damage")
        if victim.alive:
            suffer(victim, attacker, Hurt(victim.id, attacker.id if attacker else None, damage, source))
            victim.health.current = max(victim.health.current, 0.0)
            if (attacker or origin is not None) and victim.nerves.shot_at != victim.now:
                come_under_fire(self._arena, victim, attacker, source)

    def report_health(self, body: Bot, health: float) -> None:
        """After healing, or whenever. Its kind's `health` is what it takes to be unhurt."""
        body = self._body(body)
        body.health.current = max(_number(health, f"{body.name}'s health"), 0.0) * body.alive

    def report_death(self, victim: Bot, by: Bot | None = None) -> None:
        victim, killer = self._body(victim), self._anyone(by)
        if not victim.alive:
            raise InputError(f"{victim.name} is dead already. Bring it back with report_respawn.")
        kill(self._arena, victim, killer)
        stop_thinking(self.match.world, victim)

    def report_respawn(self, body: Bot, at: Vec3, yaw: float = 0.0) -> None:
        """A fresh life, with full health, its kind's loadout and no memories."""
        body = self._body(body)
        self._place(body, _point(at, f"{body.name}'s position"), _number(yaw, f"{body.name}'s yaw"))

    def report_noise(self, at: Vec3 | None, reach: float, by: Bot | None = None) -> None:
        """As `make_noise`. Footsteps and shots need no report of their own."""
        make_noise(self.match.world, at, _number(reach, "The reach of a noise", least=0), self._anyone(by))

    def report_weapon(self, body: Bot, loaded: int, reserve: int, reloading: bool = False) -> None:
        """The rounds for the weapon in hand. Unless told, Defilade counts them from the shots reported."""
        body = self._body(body)
        counts = [int(_number(n, f"A count of {body.name}'s rounds", 0, 1e9)) for n in (loaded, reserve)]
        weapon = body.weapon
        if reloading or weapon.reloading:
            weapon.ready_at = body.now + _UNTIL_TOLD * bool(reloading)
        (weapon.loaded, weapon.reserve), weapon.reloading = counts, bool(reloading)

    def report_throw(self, by: Bot, start: Vec3, velocity: Vec3, kind: str = FRAG) -> None:
        """Defilade flies a copy of it, for bots to flee, be blinded by or lose sight in. It hurts nobody."""
        kind = spelt(self.match.settings.all_throwables, kind, "throwable")
        start, velocity = _point(start, "A throw's start"), _point(velocity, "A throw's velocity")
        launch(self._arena, self._body(by), kind, start, velocity)

    def update(self, seconds: float) -> dict[Bot, Commands]:
        """Run the ticks that fall due in a frame so long, and return each living bot's commands."""
        seconds, dt = _number(seconds, "The length of a frame", least=0), self.match.world.dt
        self._owed += min(seconds, _LONGEST_FRAME)
        self._elapsed += seconds
        if self._owed + ROUNDING >= dt:
            self._work_out_velocities()
        while self._owed + ROUNDING >= dt:
            self._owed -= dt
            self._step()
            self._leaving.clear()
        self._arena.refresh()
        commands = {}
        for bot in self._arena.rows:
            if bot.alive and bot.has_mind and not bot.soldier.player:
                commands[bot] = self._asked[bot.id]
                commands[bot].take_posture(bot)
                _stop_short(bot, commands[bot].controls, seconds)
        self._asked.clear()
        return commands

    @contextmanager
    def record(self, path: str | Path) -> Iterator[None]:
        """Write a recording of all that the bots know and decide within the `with` block."""
        with Recorder(self.match, path) as recorder:
            self._step = recorder.step
            try:
                yield
            finally:
                self._step = self.match.step

    def _place(self, body: Bot, at: Vec3, yaw: float) -> None:
        spawn(self._arena, body, at, yaw)
        self._tracked.pop(body.id, None)

    def _work_out_velocities(self) -> None:
        bots, elapsed = self._arena.bots, max(self._elapsed, ROUNDING)
        self._tracked = {entity: was for entity, was in self._tracked.items() if entity in bots}
        for entity, was in self._tracked.items():
            now = self._tracked[entity] = bots[entity].position
            scale = (math.dist(was, now) < _TELEPORT * elapsed) / elapsed
            bots[entity].body.velocity = as_vec3([(b - a) * scale for a, b in zip(was, now, strict=True)])
        self._elapsed = 0.0

    def _body(self, body: object) -> Bot:
        if not isinstance(body, Bot):
            raise InputError(f"{body!r} is not a body. Give what Host.add returned.")
        if self._arena.bots.get(body.id) is not body or body.id in self._leaving:
            raise InputError(f"Body {body.id} has been removed, or is another host's. Report no more of it.")
        return body

    def _anyone(self, body: Bot | None) -> Bot | None:
        return None if body is None else self._body(body)


def _stop_short(bot: Bot, controls: Controls, seconds: float) -> None:
    """Steering brakes for a tick's stride, and a long frame's would carry the body past its goal."""
    (x, y), remaining = controls.move, bot.steering.remaining
    stride = math.hypot(x, y) * bot.shape.run_speed * seconds
    if 0 < remaining < stride:
        controls.move = (x * remaining / stride, y * remaining / stride)


def _number(value: object, what: str, least: float = -math.inf, most: float = math.inf) -> float:
    if not (isinstance(value, Real) and math.isfinite(value) and least <= float(value) <= most):
        kind = "a finite number" if least == -math.inf else f"a finite number of {least:g} or more"
        raise InputError(f"{what} is {value!r}. Give {kind}.")
    return float(value)


def _point(point: object, what: str) -> Vec3:
    checked = checked_point(point, what)
    if max(map(abs, checked)) > _FARTHEST:
        raise InputError(f"{what} is {checked}, which is out of the world. Give metres, with Z up.")
    return checked


def _look(look: Any, body: Bot) -> tuple[float, float]:
    try:
        yaw, pitch = look
    except (TypeError, ValueError):
        raise InputError(f"{body.name}'s look is {look!r}. Give (yaw, pitch), in degrees.") from None
    if abs(pitch := _number(pitch, f"{body.name}'s pitch")) > 90:
        raise InputError(f"{body.name}'s pitch is {pitch:g}. Give degrees from -90, down, to 90, up.")
    # The aim controller follows an angle that does not wrap.
    before = body.controls.look[0]
    return before + turn(before, _number(yaw, f"{body.name}'s yaw")), pitch
