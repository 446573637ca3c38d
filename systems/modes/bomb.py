"""Bomb: red carries a bomb to a site and plants it, and blue stops that or defuses it."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from defilade.components import NOBODY, Bomb, Move, Use
from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.behaviour import Node
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World
from defilade.systems.bomb import trees
from defilade.systems.bomb.carrying import carry_bomb, hand_to
from defilade.systems.bomb.errands import ERRAND
from defilade.systems.bot import Bot
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.modes.retake import Retake
from defilade.systems.retake.assigning import forget_the_plan
from defilade.systems.retake.assignments import personality_of
from defilade.systems.retake.briefing import CHOSEN_SITE, team_bases
from defilade.systems.retake.planning import Site
from defilade.systems.retake.signals import BombPlanted
from defilade.systems.side import Side

_WALK_ALLOWANCE = 3.0  # times the longest run to a site that the clock leaves, beside the time to fight
_TIME_TO_FIGHT = 45.0  # seconds


class BombRound(Retake):
    def install(self, match: Any) -> None:
        match.add_system(self._carry, "resolve")
        super().install(match)

    def bases(self) -> tuple[int, int] | None:
        return team_bases(self.arena.built, self.arena.settings)

    def start_round(self) -> None:
        tuning = self.arena.settings.bomb
        if given := self.given_bomb():
            self._plant(*given, min((bot.id for bot in self.arena.sides[0].bots), default=None))
            return
        if self.given_start and self.given_start.site:
            self.arena.sides[0].blackboard[CHOSEN_SITE] = self.given_start.site
        if tuning.site:
            self.briefing.site(tuning.site, "bomb.site")
        run = max(self._run_to(site, self.spawn_cells(0), 0) for site in self.briefing.plan.sites.values())
        clock = max(tuning.time, float(math.ceil(_WALK_ALLOWANCE * run + _TIME_TO_FIGHT)))
        bomb = Bomb(clock=clock, work_left=tuning.plant_time, planters=ATTACKERS, planted=False)
        bomb.position = as_vec3(self.briefing.tactical.positions[self.spawn_cells(0)[0]])
        self.world.set_resource(bomb)

    def equip(self, bot: Bot) -> None:
        """The bomb goes to a player, or else to a bot that will not go first."""
        super().equip(bot)
        bomb, red = self.world.resource(Bomb), self.arena.sides[0].bots
        first = min(red, key=lambda b: (not b.soldier.player, personality_of(b) == "pusher"), default=None)
        if bot is first and not bomb.planted:
            hand_to(bomb, bot)

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        return Mode.spawn_point(self, bot)

    def spawn_cells(self, team: int) -> Ints:
        return self.spawn_areas[team].all_cells(self.arena.built)

    def outcome(self) -> Outcome | None:
        bomb, red = self.world.resource(Bomb), self.arena.sides[0]
        if not bomb.planted and red.bots and not red.living:
            return DEFENDERS, "eliminated"
        return super().outcome()

    def time_up(self) -> Outcome:
        return super().time_up() if self.world.resource(Bomb).planted else (DEFENDERS, "timeout")

    def trees(self, side: Side) -> tuple[Node[Side], Node[Bot]] | None:
        if side.name == ATTACKERS:
            return trees.planting_team(side), trees.red_orders
        return (trees.guarding_team(side), trees.blue_orders) if side.name == DEFENDERS else None

    def objective_order(self, bot: Bot) -> Move | Use | None:
        """Before the plant: the bomb, if red has dropped it; or else red's chosen site, or the nearest."""
        bomb, sites = bot.side.objective(Bomb), self.briefing.plan.sites
        if bomb.planted:
            return super().objective_order(bot)
        if bot.team == bomb.planters and bomb.carrier == NOBODY:
            return Move(bomb.position)
        chosen = sites.get(bot.side.blackboard[CHOSEN_SITE] or "")
        site = chosen or min(sites.values(), key=lambda site: bot.distance_to(site.position))
        return Use(site.position) if bomb.carrier == bot.id else Move(site.position)

    def status(self) -> dict[str, Any]:
        bomb, tuning = self.world.resource(Bomb), self.arena.settings.bomb
        if bomb.planted:
            return super().status() | {"sites": self._zones}
        return {
            "site": self.arena.sides[0].blackboard[CHOSEN_SITE],
            "sites": self._zones,
            "unplanted": {
                "position": bomb.position,
                "carrier": None if bomb.carrier == NOBODY else bomb.carrier,
                "planted_share": 1 - bomb.work_left / tuning.plant_time,
            },
        }

    @cached_property
    def _zones(self) -> dict[str, Any]:
        return {
            name: {"position": site.position, "radius": self.briefing.plant_radii[name]}
            for name, site in self.briefing.plan.sites.items()
        }

    def _carry(self, world: World) -> None:
        bomb, rounds = world.resource(Bomb), world.resource(Rounds)
        if not bomb.planted and rounds.next_at is None and (site := carry_bomb(self.arena, bomb)):
            self._plant(site, bomb.position, bomb.carrier)
            rounds.ends_at = world.time + world.resource(Bomb).clock

    def _plant(self, site: Site, position: Vec3, planter: int | None) -> None:
        """The clock allows for a retake from any site, wherever blue really is."""
        sites, seconds = self.briefing.plan.sites.values(), self.arena.settings.retake.defuse_time
        others = [self.briefing.tactical.cell_at(each.position) for each in sites]
        clock = max(self._clock_for(site, np.array([cell]), 1) for cell in others)
        self.world.set_resource(Bomb(site.name, position, clock, seconds, NOBODY, True, seconds, ATTACKERS))
        self.world.emit(BombPlanted(planter, site.name, position, clock))
        for side in self.arena.sides[:2]:
            forget_the_plan(side, keep_holds=side.name == ATTACKERS)
            for bot in side.bots:
                del bot.blackboard[ERRAND]
