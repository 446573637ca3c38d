"""Coming near an enemy without being heard."""

from defilade.components import NEVER
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.systems.bot import Bot
from defilade.systems.knowledge.expecting import could_be_near

FACE_TO_FACE = 8.0  # metres within which a bot that is sneaking fights whoever it sees
_SAFETY = 0.96  # of the fastest silent pace
_KEEPS_QUIET = 1.0  # seconds, so that its pace does not flicker at the edge of earshot
_QUIET_UNTIL = Key("@quiet until", NEVER)


def silent_pace(bot: Bot) -> float:
    return bot.settings.senses.quiet_pace * _SAFETY


def stealthy_pace(bot: Bot, enemy: Vec3) -> float:
    """A run, except within earshot of an enemy who has not found the bot."""
    in_earshot = bot.distance_to(enemy) < bot.settings.senses.footsteps + bot.settings.squad.area / 2
    return silent_pace(bot) if in_earshot and not bot.under_fire else 1.0


def keep_quiet(bot: Bot) -> None:
    """Slow to a silent walk while an enemy could hear, unless the bot must hurry or is found already."""
    order, senses, now = bot.order, bot.settings.senses, bot.now
    fired_at = bot.noise.made_at if bot.noise.reach > senses.footsteps else NEVER
    is_found = now - max(fired_at, bot.nerves.shot_at) < bot.settings.habits.given_away
    if is_found or (order and (order.loud or order.urgency)) or not bot.may("walking_quietly"):
        return
    # An enemy that is out of sight is behind a wall, which muffles steps.
    earshot = senses.footsteps * senses.muffling + bot.shape.run_speed * _KEEPS_QUIET / 2
    if now >= bot.blackboard[_QUIET_UNTIL] and could_be_near(bot, bot.position, earshot):
        bot.blackboard[_QUIET_UNTIL] = now + _KEEPS_QUIET
    if now < bot.blackboard[_QUIET_UNTIL] and bot.steering.wished_pace > silent_pace(bot):
        bot.steering.wished_pace = silent_pace(bot)
        bot.mind.manner = "walking, as an enemy could hear a run"
