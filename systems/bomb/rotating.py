"""Blue before the plant: it spreads over the sites and the middle, and rotates on what it has been told."""

from collections import Counter

from defilade.engine.behaviour import Action, Key, Selector, Sequence, action
from defilade.systems.bomb.reading import attackers_seen, site_near
from defilade.systems.bot import Bot
from defilade.systems.combat.throw_requests import carries_utility
from defilade.systems.retake.assignments import ASSIGNMENT
from defilade.systems.retake.briefing import CHOSEN_SITE, Briefing, cell_of
from defilade.systems.retake.defending import await_enemy, hold, reposition, stand_firm, support
from defilade.systems.retake.directing import SAY_AGAIN, gives, wait
from defilade.systems.retake.holding import take_hold
from defilade.systems.retake.throwing import bar_ways
from defilade.systems.side import Side

MIDDLE = ""  # in place of a site's name
HOME = Key[str | None]("@home", None)  # where it began the round
STATION = Key[str | None]("@station", None)  # where it is now to be
ROTATING = Key("@rotating", False)
_NEARLY_THERE = 25.0  # metres
_A_PUSH = 2  # enemies at one site
_STACKS = 0.25  # the chance that the spare defender joins a site, and leaves the middle open


@action
def spread_out(side: Side) -> None:
    """As many to each site; of the rest, the first to the middle."""
    bots = [bot for bot in side.living if bot.blackboard[HOME] is None and not bot.soldier.player]
    if not bots:
        return
    sites = sorted(side.briefing(Briefing).plan.sites, key=lambda _: side.random.random())
    count = len(side.living)
    has_middle = count > len(sites) > 1 and side.random.random() > _STACKS
    wanted = Counter([MIDDLE] * has_middle + [sites[n % len(sites)] for n in range(count - has_middle)])
    wanted -= Counter(home for mate in side.living if (home := mate.blackboard[HOME]) is not None)
    for name in sorted(wanted.elements(), key=lambda name: name == MIDDLE)[: len(bots)]:
        bot = min(bots, key=lambda bot: _walk(bot, name) + side.random.random())
        bots.remove(bot)
        bot.blackboard[HOME] = name
        station(bot, name)


@action
def rotate(side: Side) -> None:
    """Enough go to match the enemies placed at a site. Another site keeps one until most are placed."""
    seen, board = attackers_seen(side), side.blackboard
    now, settings = side.now, side.settings
    for fallen in side.bots if side.has_radio else ():
        if (
            settings.senses.radio_delay <= now - fallen.health.died_at < settings.bomb.evidence
            and not fallen.alive
        ):
            seen[site_near(side, fallen.position)] += 1
    seen.pop("", None)  # those near no site
    if not (seen and side.may("rotating")):
        return
    name, count = max(seen.items(), key=lambda each: each[1])
    if count < min(_A_PUSH, len(side.enemies_left)):
        return
    bots = [bot for bot in side.living if bot.blackboard[HOME] is not None and not bot.soldier.player]
    board[CHOSEN_SITE] = name
    stations = Counter(bot.blackboard[STATION] for bot in bots)
    is_all_in = 2 * count > len(side.enemies_left) + 1
    others = [
        bot for bot in bots if bot.blackboard[STATION] != name and not seen[bot.blackboard[STATION] or ""]
    ]
    spare = [
        bot
        for bot in others
        if is_all_in or bot.blackboard[STATION] == MIDDLE or stations[bot.blackboard[STATION]] > 1
    ]
    if spare and (is_all_in or stations[name] <= count):
        bot = min(spare, key=lambda bot: _walk(bot, name))
        bot.call_out("rotating", f"Rotating to {name}", SAY_AGAIN)
        station(bot, name)
        bot.blackboard[ROTATING] = True
        if held := bot.blackboard[ASSIGNMENT]:
            held.reason += f", as {count} of the enemy were placed at {name}"


@action
def bar_the_ways_in(side: Side) -> None:
    for site in side.briefing(Briefing).plan.sites.values() if carries_utility(side) else ():
        bar_ways(side, site)


def set_the_pace(bot: Bot) -> None:
    """A rotation is a race, until the bot is near the site or near an enemy that is known of."""
    order, name = bot.order, bot.blackboard[STATION]
    assert order is not None
    if bot.blackboard[ROTATING] and name:
        order.loud = bot.blackboard[ROTATING] = _walk(bot, name) > _NEARLY_THERE and bot.threat is None
    stand_firm(bot)


def station(bot: Bot, name: str) -> None:
    briefing = bot.side.briefing(Briefing)
    bot.blackboard[STATION] = name
    site = briefing.site(name or min(briefing.plan.sites, key=lambda name: _walk(bot, name)))
    take_hold(bot, site, in_the_middle=name == MIDDLE)


def _walk(bot: Bot, name: str) -> float:
    metres: float = bot.side.briefing(Briefing).site(name).metres_to_bomb.item(cell_of(bot)) if name else 0.0
    return metres


def find_a_station(bot: Bot) -> bool:
    """With no team tree to give it one, a bot takes a site by its number. It fails, having given no order."""
    if bot.blackboard[ASSIGNMENT] is None:
        sites = list(bot.side.briefing(Briefing).plan.sites)
        station(bot, sites[bot.soldier.number % len(sites)])
    return False


hold_the_sites = Sequence(
    Selector(
        Action(find_a_station),
        gives(reposition),
        gives(support),
        gives(await_enemy),
        gives(hold),
        gives(wait),
        name="hold the sites",
    ),
    Action(set_the_pace),
)
