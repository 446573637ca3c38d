"""Watches the fight for a site: which ways in the attackers are sent by, and where the defenders hold."""

from typing import Any

from defilade.components import Bomb
from defilade.systems import Match
from defilade.systems.bot import Bot
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.retake import Retake
from defilade.systems.retake.assignments import ASSIGNMENT, assigned_site

AT_HOLD = 2.5  # metres from a hold that count as at it
_LAST_STEPS = 5  # of a way in that are kept, to draw it by


class SiteWatcher:
    """It adds to `routes` and `holds`, as `Observation` describes them. In other modes it does nothing."""

    def __init__(self, match: Match, routes: list[dict[str, Any]], holds: list[dict[str, Any]]) -> None:
        self._match, self._routes, self._holds = match, routes, holds
        self._taken: dict[tuple[object, ...], dict[str, Any]] = {}  # by round, team and what was taken
        self._holding: dict[int, dict[str, Any]] = {}  # by bot
        self._reached: dict[tuple[int, int], list[dict[str, Any]]] = {}  # holds, by round and bot

    def note_order(self, bot: Bot) -> None:
        assignment = bot.blackboard[ASSIGNMENT]
        if not (self._is_on and assignment) or self._defends(bot):
            return
        site = assigned_site(bot)
        order = site.orders[assignment.order]
        entry = max(order.way.entry, 1)
        path = order.way.points[max(entry - _LAST_STEPS, 0) : entry + 1].round(1).tolist()
        self._once(self._routes, bot, (site.name, order.name), site=site.name, order=order.name, path=path)

    def sample(self) -> None:
        self._holding = {}
        for bot in self._match.arena.rows if self._is_on else ():
            held = bot.blackboard[ASSIGNMENT]
            if not (held and bot.alive and self._defends(bot)):
                continue
            reached = self._reached.setdefault((len(self._match.world.resource(Rounds).results), bot.id), [])
            # A bot that has been seen is given another hold, and often fights on from the last.
            if kept := next((each for each in reached if bot.distance_to(each["at"]) < AT_HOLD), None):
                self._holding[bot.id] = kept
            elif held.place and bot.distance_to(held.place) < AT_HOLD:
                site, at = assigned_site(bot), [round(metres, 2) for metres in held.place]
                names = {"site": site.name, "order": site.orders[held.order].name}
                self._holding[bot.id] = self._once(self._holds, bot, at, **names, at=at, kills=[], deaths=0)
                reached.append(self._holding[bot.id])

    def hold_of(self, bot: Bot) -> dict[str, Any] | None:
        """The one that it was at when last sampled."""
        return self._holding.get(bot.id)

    @property
    def _is_on(self) -> bool:
        return isinstance(self._match.mode, Retake) and self._match.world.resource(Rounds).next_at is None

    def _defends(self, bot: Bot) -> bool:
        bomb = self._match.world.resource(Bomb)
        return (bot.side.name == bomb.planters) == bomb.planted

    def _once(self, records: list[dict[str, Any]], bot: Bot, what: Any, **fields: Any) -> dict[str, Any]:
        number, team = len(self._match.world.resource(Rounds).results), bot.side.name
        if (key := (number, team, *what)) not in self._taken:
            self._taken[key] = {"round": number, "time": round(self._match.time, 3), "team": team, **fields}
            records.append(self._taken[key])
        return self._taken[key]
