"""Fire control: a bot fires only when on target, in sprays, bursts or taps by range."""

import math

from defilade.components import Aim, Contact, Controls, Restraints, Weapon
from defilade.engine.arrays import Vec3
from defilade.engine.vectors import pitch_towards, turn, yaw_towards
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

_LEAST_TOLERANCE = 0.8  # degrees
_IN_BURST = 2.5  # times the tolerance, once a burst has begun
_LINE_WIDTH = 0.55  # metres beside the line of fire within which a friend is in the way
_PLANT = 0.1  # seconds of standing that each wish to fire asks for


def pull_triggers(world: World) -> None:
    arena = world.service(Arena)
    table = arena.table
    fire, active = table[Controls.fire], table[Aim.active]
    fire &= ~active
    soon = world.time + world.dt / 2
    ready = active & table[Aim.engaged] & (table[Aim.next_pull] <= soon) & (table[Weapon.ready_at] <= soon)
    ready &= arena.bodies.alive & (table[Weapon.loaded] > 0)
    for row in ready.nonzero()[0].tolist():
        fire[row] = _pull(arena.rows[row])
    fire &= ~table[Restraints.trigger]


def misjudge(bot: Bot) -> None:
    """Draw the error of the next burst. Suppression makes it worse, and seeing the last ones land, better."""
    nerves = 1 + bot.settings.combat.suppression_error * bot.nerves.suppression
    tuning = bot.settings.aim
    care = tuning.tap_care if bot.distance_to(bot.aim.point) > tuning.burst_range else 1.0
    care = min(care, max(tuning.settled, tuning.settling**bot.aim.bursts))
    bot.aim.error = bot.random.scatter(bot.skill.aim_error * nerves * care)


def _pull(bot: Bot) -> bool:
    aim, tuning, now, eye = bot.aim, bot.settings.aim, bot.now, bot.eye
    (x, y, z), (vx, vy, vz), age = aim.point, aim.velocity, now - aim.time
    mark = (x + vx * age, y + vy * age, z + vz * age)
    distance = math.dist(eye, mark)
    plants = aim.stand_to_fire and distance > tuning.point_blank
    if plants:
        aim.planted_until = now + max(_PLANT, min(1 / bot.gun.rate + 1 / bot.settings.tick_rate, 2 * _PLANT))
    tolerance = max(_LEAST_TOLERANCE, math.degrees(math.atan2(tuning.tolerance, distance)))
    if aim.burst_left:
        tolerance *= _IN_BURST
    # The lag that the bot does not make up for is a miss that it cannot feel.
    slip = math.degrees(math.atan2(math.hypot(vx, vy) * (aim.lag - aim.lead), distance))
    if _off_target(bot, eye, mark) > tolerance + slip:
        return False
    if not aim.burst_left:
        if plants and math.hypot(*bot.body.velocity) > tuning.steady_speed:
            return False
        if _is_anyone_in_line(bot, eye, mark):
            aim.obstructed_at, aim.planted_until = now, now
            aim.next_pull = now + tuning.pause[0]
            return False
        aim.burst_left = _burst_length(bot, distance)
    aim.burst_left -= 1
    if not aim.burst_left:
        aim.next_pull = now + bot.random.uniform(*tuning.pause)
        aim.planted_until = now
    if aim.burst_left % tuning.burst_rounds[1] == 0:  # a long spray is corrected as it goes
        aim.bursts += 1
        misjudge(bot)
    return True


def _off_target(bot: Bot, eye: Vec3, mark: Vec3) -> float:
    """Degrees by which the bot believes that it would miss."""
    (yaw, pitch), (side, up), (kick, climb) = bot.controls.look, bot.aim.error, bot.weapon.recoil
    felt = bot.aim.recoil_control
    return math.hypot(
        turn(yaw + kick * felt, yaw_towards(eye, mark) + side),
        pitch + climb * felt - pitch_towards(eye, mark) - up,
    )


def _burst_length(bot: Bot, distance: float) -> int:
    tuning = bot.settings.aim
    if distance <= tuning.spray_range or not bot.may("fire_modes"):
        least, most = tuning.spray_rounds
    elif distance <= tuning.burst_range:
        least, most = tuning.burst_rounds
    else:
        return 1
    return least + bot.random.below(max(most - least, 0) + 1)


def _is_anyone_in_line(bot: Bot, eye: Vec3, mark: Vec3) -> bool:
    dx, dy = mark[0] - eye[0], mark[1] - eye[1]
    length = math.hypot(dx, dy) or 1e-6
    for x, y, z, head in to_spare(bot, bot.may("minding_teammates")):
        along = ((x - eye[0]) * dx + (y - eye[1]) * dy) / length
        beside = 0 < along < length and abs((x - eye[0]) * dy - (y - eye[1]) * dx) < _LINE_WIDTH * length
        if beside and z < eye[2] + (mark[2] - eye[2]) * along / length < head + bot.shape.eye_depth:
            return True
    return False


def to_spare(bot: Bot, teammates: bool) -> list[tuple[float, float, float, float]]:
    """The feet and the eyes' Z of the neutrals that the bot knows of, and perhaps of its teammates."""
    neutrals = bot.memory.neutrals.values() if bot.may("minding_neutrals") else ()
    extras = (extra for extra in bot.side.extras if extra.alive and extra is not bot)
    others: list[Bot | Contact] = [*((*bot.teammates, *extras) if teammates else ()), *neutrals]
    return [(*other.position, other.eye[2]) for other in others]
