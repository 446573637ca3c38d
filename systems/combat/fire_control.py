"""Fire control: a bot fires only when on target, in sprays, bursts or taps by range."""

import math

from defilade.components import Aim, Contact, Controls, Restraints, Weapon
from defilade.engine.arrays import Vec3
from defilade.engine.kernels import measure_misses, release_triggers
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

_LEAST_TOLERANCE = 0.8  # degrees
_IN_BURST = 2.5  # times the tolerance, once a burst has begun
_LINE_WIDTH = 0.55  # metres beside the line of fire within which a friend is in the way
_AFTER_A_HIT = 2.5  # times `aim.follow_through`, within which one burst runs on into the next
_PLANT = 0.1  # seconds of standing that each wish to fire asks for


def pull_triggers(world: World) -> None:
    arena = world.service(Arena)
    table, bodies = arena.table, arena.bodies
    ready = release_triggers(
        world.time + world.dt / 2, bodies.alive, table[Aim.active], table[Aim.engaged], table[Aim.next_pull],
        table[Weapon.ready_at], table[Weapon.loaded], table[Restraints.trigger], table[Controls.fire],
    )  # fmt: skip
    if not ready:
        return
    measures = measure_misses(
        world.time, ready, bodies.position, bodies.eye_height, table[Aim.lag],
        table[Aim.point], table[Aim.velocity], table[Aim.time], table[Aim.lead],
        table[Aim.error], table[Weapon.recoil], table[Aim.recoil_control], table[Controls.look],
    )  # fmt: skip
    for row, measure in zip(ready, measures, strict=True):
        bot = arena.rows[row]
        if _pull(bot, *measure) and not bot.restraints.trigger:
            bot.controls.fire = True


def misjudge(bot: Bot) -> None:
    """Draw the error of the next burst. Suppression makes it worse, and seeing the last ones land, better."""
    nerves = 1 + bot.settings.combat.suppression_error * bot.nerves.suppression
    tuning = bot.settings.aim
    care = tuning.tap_care if bot.distance_to(bot.aim.point) > tuning.burst_range else 1.0
    care = min(care, max(tuning.settled, tuning.settling**bot.aim.bursts))
    bot.aim.error = bot.random.scatter(bot.skill.aim_error * nerves * care)


def _pull(bot: Bot, eye: Vec3, mark: Vec3, distance: float, miss: float, slip: float) -> bool:
    """`miss` is the degrees by which it believes that it would miss. It cannot feel the `slip` of its lag."""
    aim, tuning, now = bot.aim, bot.settings.aim, bot.now
    plants = aim.stand_to_fire and distance > tuning.point_blank
    if plants:
        aim.planted_until = now + max(_PLANT, min(1 / bot.gun.rate + 1 / bot.settings.tick_rate, 2 * _PLANT))
    tolerance = max(_LEAST_TOLERANCE, math.degrees(math.atan2(tuning.tolerance, distance)))
    burst_left = aim.burst_left
    if miss > tolerance * (_IN_BURST if burst_left else 1) + slip:
        return False
    if not burst_left:
        if plants and math.hypot(*bot.body.velocity) > tuning.steady_speed:
            return False
        if _is_anyone_in_line(bot, eye, mark):
            aim.obstructed_at, aim.planted_until = now, now
            aim.next_pull = now + tuning.pause[0]
            return False
        burst_left = _burst_length(bot, distance)
    aim.burst_left = burst_left = burst_left - 1
    if not burst_left and distance <= tuning.burst_range and _is_hitting(bot):
        aim.burst_left = burst_left = tuning.burst_rounds[1]
    if not burst_left:
        aim.next_pull = now + bot.random.uniform(*tuning.pause)
        aim.planted_until = now
    if burst_left % tuning.burst_rounds[1] == 0:  # a long spray is corrected as it goes
        aim.bursts += 1
        misjudge(bot)
    return True


def follow_through(bot: Bot) -> float:
    """Seconds for which it keeps the trigger down."""
    return bot.settings.aim.follow_through * bot.may("following_through")


def _is_hitting(bot: Bot) -> bool:
    contact = bot.memory.contacts.get(bot.aim.target)
    return contact is not None and bot.now - contact.harm_at < _AFTER_A_HIT * follow_through(bot)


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
    x0, y0, z0 = eye
    dx, dy = mark[0] - x0, mark[1] - y0
    length = math.hypot(dx, dy) or 1e-6
    for other in to_spare(bot, bot.may("minding_teammates")):
        x, y, z = other.position
        if abs((x - x0) * dy - (y - y0) * dx) < _LINE_WIDTH * length:
            along = ((x - x0) * dx + (y - y0) * dy) / length
            height = z0 + (mark[2] - z0) * along / length
            if 0 < along < length and z < height < other.eye[2] + bot.shape.eye_depth:
                return True
    return False


def to_spare(bot: Bot, teammates: bool) -> list[Bot | Contact]:
    """The neutrals that the bot knows of, and perhaps its teammates."""
    others: list[Bot | Contact] = [*bot.teammates] if teammates else []
    if teammates and bot.side.extras:
        others += [extra for extra in bot.side.extras if extra.alive and extra is not bot]
    if bot.memory.neutrals and bot.may("minding_neutrals"):
        others += bot.memory.neutrals.values()
    return others
