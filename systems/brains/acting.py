"""The action tree. It gives steering a path and the aim controller a mark, and they write `Controls`."""

import math

from defilade.components import NEVER, NOBODY, Contact
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, SUCCESS, Key, Node, Selector, Sequence, Status, action
from defilade.engine.navigation.crowd import Progress
from defilade.engine.tactical.lookouts import SECTOR_ANGLE
from defilade.engine.vectors import flat_distance, raised, stepped, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.arming import choose_weapon
from defilade.systems.brains.conditions import called_behind, can_hit
from defilade.systems.brains.dodging import known_dangers
from defilade.systems.combat.aim_controller import aim_at
from defilade.systems.combat.fire_control import follow_through, misjudge
from defilade.systems.combat.inventory import TOP_UP
from defilade.systems.world.anatomy import CROUCHED_CHEST

_GLANCE = Key("@glance", (0.0, NEVER, False))  # a yaw, until when, and whether the bot was walking
_MOVING = int(Progress.MOVING)
_FAR = 15.0  # metres at which a direction is looked along
_OPEN = 25.0  # metres of free view that are as inviting as any more
_WALKING_ARC = 70.0  # degrees from the way ahead within which a walking bot glances
_AT_A_WALL = 3.0  # metres of free view that are not worth looking at
_NEAR_WALL, _FAR_BEHIND = 9.0, 6.0  # metres from the bot to a wall, and from the wall to the enemy
_BLIND_FIRE = 1.0  # seconds for which a bot fires at an enemy that has gone behind a bush
_TURN_AWAY = 0.6  # seconds before a flash
_AVERTED = 125.0  # degrees from it
_BLOCKING = 1.0  # metres within which a walking teammate is being held up


@action
def follow_path(bot: Bot) -> Status:
    bot.steering.active = bot.has_legs
    return SUCCESS


@action
def reload_when_wise(bot: Bot) -> Status:
    loaded = bot.weapon.loaded
    if not loaded or (loaded < bot.gun.magazine * TOP_UP and not bot.memory.contacts):
        bot.reload()
    return SUCCESS


@action
def turn_from_a_flash(bot: Bot) -> Status:
    """Look away from one that is about to burst where the bot would see it."""
    for flash in known_dangers(bot, "flash") if bot.memory.dangers else ():
        is_due = flash.until - bot.now < _TURN_AWAY and bot.distance_to(flash.place) < flash.radius
        if is_due and bot.may("turning_from_flashes") and _would_see(bot, flash.place, flash.until - bot.now):
            towards = yaw_towards(bot.position, flash.place)
            off = turn(towards, bot.transform.yaw)
            away = towards + math.copysign(max(abs(off), _AVERTED), off)
            above = (flash.place[2] - bot.eye[2]) / max(math.dist(flash.place, bot.eye), 1.0)
            look_at(bot, raised(stepped(bot.eye, away, _FAR), -above * _FAR), bot.settings.aim.flick_haste)
            return SUCCESS
    return FAILURE


def _would_see(bot: Bot, point: Vec3, seconds: float) -> bool:
    """From where it is, or standing where it will be by then, or where it is setting off for."""
    (x, y, z), (vx, vy, _) = bot.eye, bot.body.velocity
    later = (x + vx * seconds, y + vy * seconds, bot.position[2] + bot.standing_eye_height)
    eyes = [(x, y, z), later]
    if bot.steering.progress == _MOVING:
        eyes.append(raised(bot.steering.ahead, bot.standing_eye_height))
    return any(bot.has_line(eye, point) for eye in eyes)


@action
def aim_as_told(bot: Bot) -> Status:
    point = bot.mind.intent.face
    if point is None:
        return FAILURE
    look_at(bot, point, 1.0)
    return SUCCESS


@action
def heed_a_warning(bot: Bot) -> Status:
    """Turn on an enemy that the team has called behind the bot, even from another."""
    contact = called_behind(bot)
    if contact is None or contact.visible:
        return FAILURE
    look_at(bot, contact.eye, bot.settings.aim.flick_haste)
    return SUCCESS


@action
def aim_at_enemy(bot: Bot) -> Status:
    contact, aim = bot.threat, bot.aim
    if contact is None or not contact.visible:
        return FAILURE
    tuning, transform, enemy = bot.settings.aim, bot.transform, contact.enemy
    surprise = (
        abs(turn(transform.yaw, yaw_towards(transform.position, contact.position))) > tuning.flick_angle
    )
    flicking = surprise or (aim.haste == tuning.flick_haste and not aim.burst_left and aim.target == enemy)
    (vx, vy, _), (x, y, z), age = contact.velocity, contact.aim_point, 1 / bot.settings.tick_rate
    # The look was taken before this tick's movement.
    aim_at(bot, (x + vx * age, y + vy * age, z), tuning.flick_haste if flicking else 1.0, (vx, vy, 0.0))
    _engage(bot, enemy, bot.now >= contact.ready_at and can_hit(bot, contact))
    return SUCCESS


@action
def finish_the_burst(bot: Bot) -> Status:
    """An enemy that has fallen may not be dead, and one that has hidden may be hit through its cover."""
    aim = bot.aim
    is_firing = aim.burst_left and aim.engaged and not bot.mind.intent.hold_fire
    if not (is_firing and bot.now - aim.time < follow_through(bot)):
        return FAILURE
    bot.mind.manner = "finishing its burst, to be sure of the enemy"
    bot.alert()
    return SUCCESS


@action
def suppress(bot: Bot) -> Status:
    """Fire at a place: one that the priority tree names, or the bush or smoke that hides an enemy."""
    point, contact = bot.mind.intent.suppress, bot.threat
    if point is None and contact and bot.now - contact.seen_at < _BLIND_FIRE:
        point = _behind_concealment(bot, contact)
    if point is None:
        return FAILURE
    aim_at(bot, point, 1.0)
    _engage(bot, contact.enemy if contact else NOBODY, True)
    return SUCCESS


def _behind_concealment(bot: Bot, contact: Contact) -> Vec3 | None:
    could_be = bot.level.has_concealment or bot.memory.dangers or bot.is_blind
    if not could_be or bot.claim.hidden or not bot.may("shooting_through_concealment"):
        return None
    chest, eye = raised(contact.position, CROUCHED_CHEST), bot.eye
    is_unseen = bot.is_blind or not bot.has_line(eye, chest)
    return chest if bot.sight.first_shield(eye, chest) is None and is_unseen else None


@action
def watch_as_told(bot: Bot) -> Status:
    point = bot.mind.intent.watch
    if point is None or flat_distance(bot.position, point) < bot.shape.radius:
        return FAILURE
    calm = bot.settings.aim.calm_haste * (bot.settings.habits.sweep if bot.mind.intent.wary else 1.0)
    look_at(bot, point, 1.0 if bot.memory.target != NOBODY else calm)
    return SUCCESS


@action
def watch_where_enemy_was(bot: Bot) -> Status:
    """Look at the enemy's last position, unless the bot is walking round a wall that hides it."""
    contact = bot.threat
    if contact is None or flat_distance(bot.position, contact.eye) < 1:
        return FAILURE
    if bot.steering.progress == _MOVING and not bot.under_fire:
        wall = bot.sight.first_sight_blocker(bot.eye, contact.eye)
        if (
            wall
            and math.dist(wall.point, bot.eye) < _NEAR_WALL
            and math.dist(wall.point, contact.eye) > _FAR_BEHIND
        ):
            return FAILURE
    look_at(bot, contact.eye, bot.settings.aim.flick_haste if contact.source == "hit" else 1.0)
    return SUCCESS


@action
def look_about(bot: Bot) -> Status:
    """Look the way ahead, with glances along whatever is open; never at a wall."""
    position, steering = bot.position, bot.steering
    ahead = steering.ahead
    walking = steering.progress == _MOVING and flat_distance(position, ahead) > bot.shape.radius
    heading = yaw_towards(position, ahead) if walking else bot.transform.yaw
    yaw, until, was_walking = bot.blackboard[_GLANCE]
    if (
        bot.now >= until
        or walking != was_walking
        or (walking and abs(turn(heading, yaw)) > _WALKING_ARC + SECTOR_ANGLE)
    ):
        yaw = _open_way(bot, heading, walking)
        bot.blackboard[_GLANCE] = (yaw, bot.now + bot.random.uniform(*bot.settings.patrol.glance), walking)
    x, y, z = stepped(position, yaw, _FAR)
    look_at(bot, (x, y, z + bot.body.eye_height), bot.settings.aim.calm_haste)
    return SUCCESS


def _open_way(bot: Bot, heading: float, walking: bool) -> float:
    tactical, best, chosen = bot.level.tactical, 0.0, heading
    # What is open from a little further on stays open for the length of the glance.
    cell = tactical.cell_at(bot.steering.ahead if walking else bot.position)
    luck = bot.random.random
    for sector, metres in enumerate(tactical.sightlines[cell].tolist()):
        off = abs(turn(heading, sector * SECTOR_ANGLE))
        if metres > _AT_A_WALL and (off <= _WALKING_ARC or not walking):
            appeal = (
                min(metres, _OPEN) * (0.5 + luck()) * (1.3 - off / 90 if walking else 0.4 + min(off, 90) / 90)
            )
            if appeal > best:
                best, chosen = appeal, sector * SECTOR_ANGLE
    return chosen


def look_at(bot: Bot, point: Vec3, haste: float) -> None:
    aim_at(bot, point, haste)
    aim = bot.aim
    if aim.engaged or aim.target != NOBODY:
        aim.engaged, aim.target, aim.burst_left, aim.error = False, NOBODY, 0, (0.0, 0.0)


def _engage(bot: Bot, enemy: int, ready: bool) -> None:
    aim, intent = bot.aim, bot.mind.intent
    if aim.target != enemy or not aim.engaged:
        if aim.target != enemy or aim.error == (0.0, 0.0):
            aim.bursts = 0
            misjudge(bot)
        aim.target, aim.burst_left = enemy, 0
    aim.engaged = ready and not intent.hold_fire
    aim.stand_to_fire = not intent.on_the_run and bot.may("standing_to_shoot") and not _blocks_a_teammate(bot)


def _blocks_a_teammate(bot: Bot) -> bool:
    if bot.steering.progress != _MOVING:
        return False
    position = bot.position
    for mate in bot.nearest_teammates(2):
        if (
            math.dist(position, mate.position) < _BLOCKING
            and mate.steering.progress == _MOVING
            and not mate.aim.engaged
        ):
            return True
    return False


def keep_firing(bot: Bot) -> None:
    """The fast path: keep aiming and firing at the same enemy, without ticking the action tree."""
    contact, aim = bot.threat, bot.aim
    settled = aim.engaged and aim.haste == 1.0 and not any(aim.velocity)
    if not (
        settled
        and contact
        and contact.hittable
        and contact.aim_point == aim.point
        and not any(contact.velocity)
    ):
        aim_at_enemy.run(bot)
    else:
        aim.time = bot.now
    if not bot.weapon.loaded:
        choose_weapon.run(bot)
        bot.reload()


choose_aim: Node[Bot] = Selector(
    turn_from_a_flash,
    aim_as_told,
    heed_a_warning,
    aim_at_enemy,
    suppress,
    finish_the_burst,
    watch_as_told,
    watch_where_enemy_was,
    look_about,
    name="aim",
)
soldier_actions: Node[Bot] = Sequence(follow_path, choose_aim, choose_weapon, reload_when_wise, name="act")
