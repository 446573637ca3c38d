"""Retake: a bomb is planted, blue defends it, and red wins only by defusing it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from defilade.components import NOBODY, TEAMS, Bomb, Move, Use
from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.behaviour import Node, Selector
from defilade.engine.settings import named
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import follow_orders, soldier_priorities, stand_by
from defilade.systems.combat.inventory import use_up_utility
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.modes.spawn_points import place_in
from defilade.systems.retake import trees
from defilade.systems.retake.attacking import attacker_orders
from defilade.systems.retake.bomb import work_on_bomb
from defilade.systems.retake.briefing import Briefing, site_of
from defilade.systems.retake.defending import defender_orders
from defilade.systems.retake.given_sites import GivenSites
from defilade.systems.retake.overlays import add_overlays
from defilade.systems.retake.planning import Site
from defilade.systems.retake.signals import BombPlanted
from defilade.systems.side import Side
from defilade.systems.squad.team import squad_tree

_TACTICS = {
    ATTACKERS: (trees.attacking_team, attacker_orders),
    DEFENDERS: (trees.defending_team, defender_orders),
}
_WALK_ALLOWANCE = 1.4  # times the shortest run: longer ways in, and waiting for each other
_TIME_TO_FIGHT = 14.0  # seconds that the clock leaves beside the walk and the defuse


class Retake(Mode):
    needs_floor = True

    def install(self, match: Any) -> None:
        self.briefing = Briefing(self.arena.built, self.arena.settings, self.bases())
        self.world.provide(self.briefing)
        if self.given_starts:
            self._brief_on_starts()
        match.add_system(work_on_bomb, "resolve")
        add_overlays(self.arena)

    def bases(self) -> tuple[int, int] | None:
        return None

    def trees(self, side: Side) -> tuple[Node[Side], Node[Bot]] | None:
        """The team's tree and the one that gives its bots their orders, if it has a stake in the bomb."""
        return _TACTICS.get(side.name)

    def start_round(self) -> None:
        tuning = self.arena.settings.retake
        drawn = self.world.random("retake/site").choice(list(self.briefing.plan.sites))
        site, position = self.given_bomb() or (None, None)
        site = site or self.briefing.site(
            (self.given_start and self.given_start.site) or tuning.site or drawn
        )
        clock = self._clock_for(site, self.briefing.spawn_cells(site, 0), 0)
        bomb = Bomb(site.name, position or site.position, clock, tuning.defuse_time, live=True)
        bomb.defuse_time = tuning.defuse_time
        self.world.set_resource(bomb)
        self.world.emit(BombPlanted(None, site.name, bomb.position, bomb.clock))

    def given_bomb(self) -> tuple[Site, Vec3] | None:
        """If this round's start has a bomb: the site that is planned round it, and exactly where it lies."""
        start = self.given_start
        return (self._given_sites.round(start.bomb, start.site), start.bomb) if start and start.bomb else None

    def round_seconds(self) -> float:
        return self.world.resource(Bomb).clock

    def spawn_point(self, bot: Bot) -> tuple[Vec3, float] | None:
        return place_in(self.arena, bot, self.briefing.spawn_area(site_of(bot.side), bot.side.index))

    def equip(self, bot: Bot) -> None:
        """By the time of a plant, most smoke, flashes and fire have been thrown."""
        if self.world.resource(Bomb).live:
            use_up_utility(bot, self.arena.settings.utility.left_after_plant)

    def spawn_cells(self, team: int) -> Ints:
        return self.briefing.spawn_cells(site_of(self.arena.sides[team]), team)

    def outcome(self) -> Outcome | None:
        bomb = self.world.resource(Bomb)
        defusers = self.arena.sides[TEAMS.index(bomb.defusers)]
        if bomb.planted and not bomb.live:
            return self.time_up() if bomb.work_left else (bomb.defusers, "defused")
        if defusers.bots and not defusers.living:
            bomb.live = False
            return bomb.planters, "eliminated"
        return None

    def time_up(self) -> Outcome:
        bomb = self.world.resource(Bomb)
        bomb.live = False
        return bomb.planters, "exploded"

    def duty(self, side: Side) -> Node[Bot]:
        """Any further team has no stake in the bomb, and fights as in a deathmatch."""
        orders = self.order_tree(side)
        return Selector(orders, follow_orders, name="duty") if orders else super().duty(side)

    def order_tree(self, side: Side) -> Node[Bot] | None:
        tactics = self.trees(side)
        return tactics[1] if tactics else None

    def objective_order(self, bot: Bot) -> Move | Use | None:
        bomb = bot.side.objective(Bomb)
        return Use(bomb.position) if bot.team == bomb.defusers else Move(bomb.position)

    def brain(self, side: Side) -> Brain:
        tactics = self.trees(side)
        if tactics is None:
            return Brain(squad_tree(side), soldier_priorities(self.duty(side)))
        team, orders = tactics
        return Brain(team, Selector(orders, soldier_priorities(stand_by), name="play for the bomb"))

    def status(self) -> dict[str, Any]:
        bomb = self.world.resource(Bomb)
        return {
            "site": bomb.site,
            "bomb": {
                "position": bomb.position,
                "seconds_left": bomb.clock,
                "defused_share": max(1 - bomb.work_left / self.arena.settings.retake.defuse_time, 0.0),
                "defuser": None if bomb.defuser == NOBODY else bomb.defuser,
                "defusers": bomb.defusers,
            },
        }

    def _brief_on_starts(self) -> None:
        plan, settings = self.briefing.plan, self.arena.settings
        for number, start in enumerate(self.given_starts, 1):
            if start.site and not start.bomb:
                named(plan.sites, start.site, f"{settings.given_starts.source}: start {number}: site")
        self._given_sites = GivenSites(self.arena.built, plan, settings.retake.plan, self.given_starts)
        self.briefing.given_site = lambda: given[0] if (given := self.given_bomb()) else None

    def _clock_for(self, site: Site, cells: Ints, team: int) -> float:
        """From the spawn area and not from the bots, whose places the defenders must not learn."""
        tuning, walk = self.arena.settings.retake, _WALK_ALLOWANCE * self._run_to(site, cells, team)
        return max(tuning.clock, float(math.ceil(walk + tuning.defuse_time + _TIME_TO_FIGHT)))

    def _run_to(self, site: Site, cells: Ints, team: int) -> float:
        """Seconds, for that team's slowest."""
        settings = self.arena.settings
        walks = site.metres_to_bomb[cells]
        walks = walks[np.isfinite(walks)]
        metres = (
            float(walks.max(initial=0))
            if settings.spawn == "scattered"
            else float(np.median(walks if len(walks) else 0))
        )
        kinds = (named(settings.kinds, kind) for kind in self.arena.sides[team].options.kinds)
        return metres / min(named(settings.bodies, kind.body).run_speed for kind in kinds)
