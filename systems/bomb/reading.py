"""What a team makes of its reports: which site each enemy is believed to be at."""

from collections import Counter

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.systems.knowledge.reports import recent_reports
from defilade.systems.retake.briefing import Briefing
from defilade.systems.side import Side

_CLEARLY = 0.8  # of the walk to any other site, within which a place belongs to one
_PLACED = Key[dict[int, tuple[str, float]] | None]("@enemies placed", None)  # each one's site, and when


def site_near(side: Side, place: Vec3) -> str:
    """The name of the site that a place clearly belongs to, or nothing."""
    briefing = side.briefing(Briefing)
    cell = briefing.tactical.cell_at(place)
    walks = sorted((site.metres_to_bomb.item(cell), name) for name, site in briefing.plan.sites.items())
    (least, name), others = walks[0], walks[1:]
    is_clear = all(least < _CLEARLY * metres for metres, _ in others)
    return name if is_clear and least < side.settings.bomb.near_site else ""


def placed_enemies(side: Side) -> dict[int, tuple[str, float]]:
    """By enemy, living or dead: the site that it was last placed at, and when. Ask on every planning tick."""
    placed = side.blackboard[_PLACED] = side.blackboard[_PLACED] or {}
    for report in recent_reports(side, side.settings.retake.team_memory):
        if report.enemy not in placed or report.time > placed[report.enemy][1]:
            placed[report.enemy] = site_near(side, report.position), report.time
    return placed


def attackers_seen(side: Side) -> Counter[str]:
    """For each site, the living enemies lately placed at it."""
    oldest, living = side.now - side.settings.bomb.evidence, side.enemies_left
    placed = placed_enemies(side).items()
    return Counter(site for enemy, (site, time) in placed if site and time > oldest and enemy in living)


def defenders_expected(side: Side) -> dict[str, float]:
    """For each site: those placed at it, and of the rest as many as an even spread would leave there."""
    placed, living, sites = placed_enemies(side), side.enemies_left, side.briefing(Briefing).plan.sites
    ever = [site for site, _ in placed.values()]
    there = [site for enemy, (site, _) in placed.items() if enemy in living]
    missing = len(living) - len(there)
    room = {name: max(len({*placed, *living}) / len(sites) - ever.count(name), 0) for name in sites}
    return {name: there.count(name) + missing * room[name] / (sum(room.values()) or 1) for name in sites}
