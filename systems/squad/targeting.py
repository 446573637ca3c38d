"""Which enemy a squad is after: one that its members have in mind, where the team's report puts it."""

import math
from itertools import pairwise

from defilade.components import NOBODY, Contact
from defilade.components.times import UNKNOWN
from defilade.engine.vectors import raised, yaw_towards
from defilade.systems.brains.membership import SURROUNDED
from defilade.systems.brains.searching import forget_leads_near
from defilade.systems.knowledge.contacts import adds_nothing
from defilade.systems.knowledge.harm import believed_harm
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.knowledge.targets import cost_to_a_squad
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.state import Target, squads_of

_A_FEW = 5  # enemies
_CLOSE = 20.0  # metres; from enemies further off, cover is worth the run even if it hides from only some
_WAY_OUT = 240.0  # degrees
_BEHIND = 1.5  # seconds by which a report can be older than what a member knows, and still be of the same
_OWN_BLAST = 1.0  # seconds from when its own grenade was due, within which a blast is taken for that


def update_target(squad: Squad) -> None:
    state, reports = squad.state, team_reports(squad.side)
    known: set[int] = set()
    for bot in squad.members:
        known.update(bot.memory.contacts, bot.memory.leads)
    if state.target and not state.target.briefed and state.target.enemy not in known:
        state.target = None
    enemies = (reports.keys() & known) - {NOBODY, UNKNOWN}
    state.enemies = len(enemies)
    if report := _planned_against(squad, reports) or _most_pressing(squad, reports):
        state.met_at = state.met_at if state.target else squad.now
        _follow(squad, report)
    _brief(squad)
    surrounded = squad.may("all_round_defence") and _is_surrounded(squad, reports, enemies)
    for bot in squad.members:
        if surrounded:
            bot.mind.blackboard[SURROUNDED] = True
        elif bot.mind.blackboard[SURROUNDED]:
            del bot.mind.blackboard[SURROUNDED]


def harm_to(squad: Squad, enemy: int) -> float:
    report = team_reports(squad.side).get(enemy)
    return believed_harm(report, squad.now, squad.side.settings) if report else 0.0


def cross_off(squad: Squad) -> None:
    """The squad has looked where it believed its target to be."""
    target = squad.target
    if target is None:
        return
    if squad.objective and math.dist(target.position, squad.objective) < squad.tuning.area:
        squads_of(squad.side).position_checked = True
    for bot in squad.members:
        bot.memory.leads.pop(target.enemy, None)
        forget_leads_near(bot, target.position, squad.tuning.ring_radius)
    squad.state.target = None


def _is_surrounded(squad: Squad, reports: dict[int, Contact], enemies: set[int]) -> bool:
    """More enemies are close about it than it has members, and no way out between them is wide."""
    too_many = max(len(squad.members), _A_FEW)
    if len(enemies) <= too_many:
        return False
    centre, oldest = squad.centre, squad.now - squad.side.settings.senses.memory
    close = [
        at
        for each in map(reports.__getitem__, enemies)
        if math.dist(centre, at := each.position) < _CLOSE and each.time > oldest
    ]
    if len(close) <= too_many:
        return False
    bearings = sorted(yaw_towards(centre, at) for at in close)
    return max(after - before for before, after in pairwise([*bearings, bearings[0] + 360])) < _WAY_OUT


def _planned_against(squad: Squad, reports: dict[int, Contact]) -> Contact | None:
    """While flankers are on their way, the squad keeps its target. Members fight any others they meet."""
    plan, target = squad.state.plan, squad.target
    if not (plan and plan.flankers and target and squad.may("seeing_it_through")):
        return None
    return reports.get(target.enemy) if target.enemy in squad.side.enemies_left else None


def _most_pressing(squad: Squad, reports: dict[int, Contact]) -> Contact | None:
    """The report of the cheapest target that any member has; with none, of the freshest lead."""
    state = squad.state
    present = state.target.enemy if state.target else 0
    best, least = None, math.inf
    for bot in squad.members:
        memory = bot.memory
        for enemy in (present,) if memory.target == present else (memory.target, present):
            contact = memory.contacts.get(enemy)
            if contact and (report := _report_of(squad, contact, reports)):
                cost = cost_to_a_squad(contact, report, enemy == present, state.plan is not None)
                if cost < least:
                    best, least = report, cost
    if best or state.target:
        return best
    leads = (lead for bot in squad.members for lead in bot.memory.leads.values())
    news = (lead for lead in leads if lead.enemy != NOBODY or abs(lead.time - state.blast_at) > _OWN_BLAST)
    reported = filter(None, (_report_of(squad, lead, reports) for lead in news))
    return max(reported, key=lambda report: report.time, default=None)


def _report_of(squad: Squad, contact: Contact, reports: dict[int, Contact]) -> Contact | None:
    """The team's report of this contact, or None if that is stale or is of another sound."""
    report = reports.get(contact.enemy)
    if report is None or report.time < contact.time - _BEHIND:
        return None
    is_another = contact.enemy < 0 and math.dist(report.position, contact.position) > squad.tuning.ring_radius
    return None if is_another else report


def _follow(squad: Squad, report: Contact) -> None:
    target = squad.target
    # A vague sound that fits where the squad took the enemy to be, from the briefing, says no more.
    fits = target is not None and target.briefed and adds_nothing(report, target.position, target.error)
    if target is None or target.briefed or target.enemy != report.enemy:
        place = target if target and fits else report
        squad.state.target = Target(
            report.enemy, place.position, place.eye, report.time, place.error, report.since, report.time
        )
    elif report.time > target.time:
        target.time, target.overrun = report.time, False
        if not adds_nothing(report, target.position, target.error):
            target.position, target.eye, target.error = report.position, report.eye, report.error
        if report.since > target.since:
            target.since, target.plans = report.since, 0


def _brief(squad: Squad) -> None:
    """With nothing better to go on, the enemy is taken to be at the position."""
    place = squad.objective
    if place and squad.target is None and not squads_of(squad.side).position_checked:
        eye = raised(place, squad.members[0].standing_eye_height)
        error = squad.side.settings.assault.post_radius
        squad.state.target = Target(NOBODY, place, eye, squad.now, error, squad.now, squad.now, briefed=True)
