"""Red's tactics, and the steps that they are made of. Each is a tree over the team's `Side`."""

from collections.abc import Sequence as Many

import numpy as np

from defilade.components import NEVER, Bomb
from defilade.engine.behaviour import RUNNING, SUCCESS, Action, Key, Node, Sequence, Status, action
from defilade.systems.bomb.errands import ERRAND, Errand, is_in_place, lane_of
from defilade.systems.bomb.reading import defenders_expected, site_near
from defilade.systems.bot import Bot
from defilade.systems.combat.throw_requests import request_throw
from defilade.systems.retake.assigning import ALL_AT_START
from defilade.systems.retake.assignments import ASSIGNMENT, assign_approach, personality_of
from defilade.systems.retake.briefing import CHOSEN_SITE, Briefing, cell_of, site_of
from defilade.systems.retake.planning.plan import Site
from defilade.systems.side import Side

__all__ = ["choose_site", "fake_elsewhere", "go_in", "take_map_control"]

RUSHING = Key("@rushing", False)
UNDER_WAY = Key("@a tactic is under way", False)
_CONTROL_ENDS = Key("@map control ends", NEVER)
_FAKE_ENDS = Key("@fake ends", NEVER)
_SPARE_TIME = 30.0  # seconds that are left for going in, beside the run
_AN_OPENING = 1.0  # defenders expected at a site, at most
_A_DEFENDER = 45.0  # metres further that a team will walk to meet one fewer
_LUCK = 40.0  # metres
_FAIR_DETOUR = 35.0  # metres
_CROWDING = 12.0  # metres further that a way counts as, for each bot already on it
_SAME_LANE = 7.0  # metres between two walks, half-way along
_FAKERS = 0.4  # of the team
_FAKE_LASTS, _LONGEST_FAKE = 5.0, 25.0  # seconds: once it has begun, and in all


@action
def take_map_control(side: Side) -> Status:
    """Spread over the lanes and work up them, until the time is spent or a site is found to be weak."""
    board, bots = side.blackboard, _bots(side)
    if not side.may("taking_map_control") or not bots:
        return SUCCESS
    if board[_CONTROL_ENDS] == NEVER:
        board[_CONTROL_ENDS] = side.now + side.random.uniform(*side.settings.bomb.control)
        _spread_over_lanes(side, bots)
    cells = list(map(cell_of, bots))
    run = max(_walk(cells, site) for site in _sites(side)) / bots[0].shape.run_speed
    is_late = side.objective(Bomb).clock < run + _SPARE_TIME
    is_open = side.may("reading_the_defence") and min(defenders_expected(side).values()) <= _AN_OPENING
    return SUCCESS if side.now >= board[_CONTROL_ENDS] or is_late or is_open else RUNNING


@action
def choose_site(side: Side) -> None:
    """The one with the fewest defenders, by what the team has learnt, unless it is much further."""
    bots, expected = side.living, defenders_expected(side)
    cells, weight = list(map(cell_of, bots)), _A_DEFENDER * side.may("reading_the_defence")
    costs = {
        site.name: _walk(cells, site) / 2 + weight * expected[site.name] + side.random.uniform(0, _LUCK)
        for site in _sites(side)
    }
    name = side.blackboard[CHOSEN_SITE] or side.settings.bomb.site or min(costs, key=costs.__getitem__)
    side.blackboard[CHOSEN_SITE] = side.briefing(Briefing).site(name).name
    for bot in bots[:1]:
        bot.call_out("site", f"We go {side.blackboard[CHOSEN_SITE]}")


@action
def fake_elsewhere(side: Side) -> Status:
    """A few make a show at another site, while the rest creep up to the chosen one."""
    board, bots, real = side.blackboard, _bots(side), site_of(side)
    others = [site for site in _sites(side) if site is not real]
    if not others or len(bots) < 3:
        return SUCCESS
    if board[_FAKE_ENDS] == NEVER:
        board[_FAKE_ENDS] = side.now + _LONGEST_FAKE
        cells, carrier = list(map(cell_of, bots)), side.objective(Bomb).carrier
        other = min(others, key=lambda site: _walk(cells, site))
        bots.sort(key=lambda bot: (bot.id == carrier, _walk([cell_of(bot)], other)))
        count = round(_FAKERS * len(bots))
        _send(bots[:count], other, _best_ways(bots[:count], other, 1), f"faking {other.name}", loud=True)
        _send(bots[count:], real, _best_ways(bots[count:], real, 1), f"waiting for the fake, at {real.name}")
    errands = [(bot, errand) for bot in bots if (errand := bot.blackboard[ERRAND])]
    shows = [(bot, errand) for bot, errand in errands if errand.loud]
    if board[_FAKE_ENDS] > side.now + _FAKE_LASTS and all(is_in_place(*each) for each in shows):
        board[_FAKE_ENDS] = side.now + _FAKE_LASTS
        for bot, errand in shows[:1]:
            _make_a_show(side, bot, errand)
    return SUCCESS if side.now >= board[_FAKE_ENDS] else RUNNING


def go_in(ways: int = 1, rush: bool = False) -> Action[Side]:
    """Enter the chosen site by its nearest few ways, and plant. A rush runs all the way."""

    def go_in(side: Side) -> None:
        if not side.blackboard[CHOSEN_SITE]:
            choose_site(side)
        bots, site = _bots(side), site_of(side)
        side.blackboard[RUSHING] = rush
        fakers = [bot for bot in bots if (errand := bot.blackboard[ERRAND]) and errand.loud]
        entries = _best_ways([bot for bot in bots if bot not in fakers] or bots, site, ways)
        for bot, order in zip(bots, _share_out(bots, site, entries), strict=True):
            del bot.blackboard[ERRAND]
            assignment = assign_approach(bot, order)
            if bot in fakers:  # they come on as they can, and nobody waits for them
                assignment.entered = side.blackboard[ALL_AT_START] = True

    return Action(go_in)


def seconds_to_spare(side: Side) -> dict[str, float]:
    """By site: if the bomb were run straight to its edge, and planted."""
    bomb, briefing, speed = side.objective(Bomb), side.briefing(Briefing), side.bots[0].shape.run_speed
    cell, radii, size = (
        briefing.tactical.cell_at(bomb.position),
        briefing.plant_radii,
        briefing.tactical.cell_size,
    )
    return {
        name: bomb.clock
        - bomb.work_left
        - max(site.metres_to_bomb.item(cell) - (radii[name] + size), 0) / speed
        for name, site in briefing.plan.sites.items()
    }


def site_forced_on(side: Side) -> str:
    """One that overrules the tactic: where a player has taken the bomb, or all that the clock leaves."""
    carrier, chosen = side.bot(side.objective(Bomb).carrier), side.blackboard[CHOSEN_SITE]
    if carrier and carrier.soldier.player and (name := site_near(side, carrier.position)):
        return name
    spare = seconds_to_spare(side)
    nearest = max(spare, key=spare.__getitem__)
    name = site_of(side).name if chosen else nearest
    if spare[name] < side.settings.retake.rush_margin:
        return nearest
    return name if spare[name] < 2 * side.settings.retake.hurry_margin else ""


def _make_a_show(side: Side, bot: Bot, errand: Errand) -> None:
    bot.call_out("faking", f"Faking {errand.site}")
    walk = lane_of(bot, errand)
    request_throw(side, "smoke", walk.point(len(walk.points) - 1), f"to fake {errand.site}")
    request_throw(side, "flash", walk.entrance, f"to fake {errand.site}")


def _bots(side: Side) -> list[Bot]:
    return [bot for bot in side.living if not bot.soldier.player]


def _sites(side: Side) -> list[Site]:
    return list(side.briefing(Briefing).plan.sites.values())


def _walk(cells: Many[int], site: Site) -> float:
    return sum(map(site.metres_to_bomb.item, cells)) / max(len(cells), 1)


def _best_ways(bots: Many[Bot], site: Site, most: int) -> list[int]:
    """The shortest from where the bots are, give or take some luck, and none that is a long detour."""
    cells = [cell_of(bot) for bot in bots]
    walks = np.array([order.metres[cells].mean() if cells else 0.0 for order in site.orders])
    luck = [bots[0].side.random.uniform(0, _FAIR_DETOUR) if bots else 0.0 for _ in walks]
    ranked = (walks + luck).argsort(kind="stable")
    return [way for way in ranked.tolist() if walks[way] <= walks.min() + _FAIR_DETOUR][: max(most, 1)]


def _share_out(bots: Many[Bot], site: Site, ways: list[int]) -> list[int]:
    taken: list[int] = []
    for cell in map(cell_of, bots):
        walks = [site.orders[way].metres[cell] / 2 + _CROWDING * taken.count(way) for way in ways]
        taken.append(ways[int(np.argmin(walks))])
    return taken


def _send(bots: Many[Bot], site: Site, ways: list[int], reason: str, loud: bool = False) -> None:
    """Pushers lead."""
    bots = sorted(bots, key=lambda bot: personality_of(bot) != "pusher")
    orders = _share_out(bots, site, ways)
    for index, (bot, order) in enumerate(zip(bots, orders, strict=True)):
        why = f"{reason}, by {site.orders[order].name}"
        bot.blackboard[ERRAND] = Errand(
            site.name, order, cell_of(bot), orders[:index].count(order), why, loud
        )
        del bot.blackboard[ASSIGNMENT]


def _spread_over_lanes(side: Side, bots: list[Bot]) -> None:
    """In pairs, so that a death can be traded: a lane to each site, and then any that are apart."""
    briefing, origin, sites = side.briefing(Briefing), cell_of(bots[0]), _sites(side)
    sites.sort(key=lambda _: side.random.random())
    ways = [(rank, site, way) for site in sites for rank, way in enumerate(_best_ways(bots, site, len(bots)))]
    lanes: dict[tuple[float, ...], tuple[Site, int]] = {}
    for _, site, way in sorted(ways, key=lambda each: each[0]):
        walk = briefing.walk(site, site.orders[way], origin)
        middle = walk.point((walk.start + max(walk.entry, 0)) // 3)
        if all(np.linalg.norm(np.subtract(middle, other)) > _SAME_LANE for other in lanes):
            lanes[middle] = site, way
    used = list(lanes.values())[: (len(bots) + 1) // 2]
    for index, (site, way) in enumerate(used):
        _send(bots[index :: len(used)], site, [way], f"taking control towards {site.name}")


TACTICS: dict[str, Node[Side]] = {
    "default": Sequence(take_map_control, choose_site, go_in(ways=2), name="default"),
    "split": Sequence(take_map_control, choose_site, go_in(ways=3), name="split"),
    "fake": Sequence(take_map_control, choose_site, fake_elsewhere, go_in(), name="fake"),
    "rush": Sequence(choose_site, go_in(rush=True), name="rush"),
}
