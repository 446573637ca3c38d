"""The mission mode. Each try is a round: from the start or a checkpoint, to a win or a loss."""

from __future__ import annotations

import math
from functools import cached_property, partial
from typing import Any

from defilade.components import Move, Restraints, Use
from defilade.components.times import ROUNDING
from defilade.engine.behaviour import FAILURE, Action, Node
from defilade.engine.errors import InputError, Problem
from defilade.engine.level import Level
from defilade.engine.parsing import folded
from defilade.engine.world import World
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import soldier_priorities
from defilade.systems.modes.clock import Rounds, begin_round
from defilade.systems.modes.mission.cast import spawn_the_cast
from defilade.systems.modes.mission.checkpoints import Checkpoints, go_back, snapshot
from defilade.systems.modes.mission.duties import MissionStep, MissionSteps, guard_duty, players_duty
from defilade.systems.modes.mission.hud import RESTART, RETRY, show_mission
from defilade.systems.modes.mission.script import ENEMY, PLAYERS_TEAM, Script
from defilade.systems.modes.mission.state import ABANDONED, DIED, STUCK, WON, MissionState
from defilade.systems.modes.mission.triggers import find_nodes, is_ready, run_triggers
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.settings import Settings, TeamSettings
from defilade.systems.side import Side
from defilade.systems.signals import ActionPressed, CheckpointSaved, Retried, RoundEnded
from defilade.systems.squad.team import squad_tree

_STEPS_INTERVAL = 0.5  # seconds between updates of what the bot in the player's place may go for


class Mission(Mode):
    """`match.mode`, in a match whose mode is "mission"."""

    needs_floor = True

    @classmethod
    def settings_for(cls, level: Level, settings: Settings) -> Settings:
        """Adds the teams that only the level's spawn markers name."""
        if settings.starts:
            raise InputError('A mission has no use for "starts". Its spawn markers say who starts where.')
        known = [folded(name) for name in settings.team_names]
        teams = (m.team for m in level.markers if m.kind == "spawn" and m.team and m.team not in known)
        added = {f"teams.{team}.bots": 0 for team in teams}
        return settings.with_values(added) if added else settings

    @property
    def player(self) -> Bot:
        """Take it over to play. Left alone, it plays the mission as a bot."""
        return self.arena.handle(self._state.player)

    @property
    def objective(self) -> str:
        return self._state.objective

    def retry(self, *, from_the_start: bool = False) -> None:
        """Go back to the last checkpoint in the next tick, as the player's key does."""
        action = RESTART if from_the_start else RETRY
        if self.world.exists(self._state.player):
            self.player.drive(**{action: True})
        else:
            self.world.emit(ActionPressed(self._state.player, action))

    def install(self, match: Any) -> None:
        self._match = match
        match.add_action(RETRY, "f9", title="Retry from the last checkpoint")
        match.add_action(RESTART, "f8", title="Start the mission again")
        match.add_system(self.keep_checkpoints, "input")
        match.add_system(self.run_mission, "flush")
        match.add_hud(partial(show_mission, self._script))

    def team_sizes(self) -> dict[str, int]:
        return dict.fromkeys(self.arena.settings.team_names, 0)

    def problems(self) -> list[Problem]:
        level, settings, messages = self.arena.built, self.arena.settings, []
        if not self._script.has_a_winning_trigger:
            cure = 'Add a box called "trigger_Exit", with the property win = true.'
            messages.append(f"no trigger wins the mission, so it is won by killing every enemy. {cure}")
        for team in settings.team_names:
            is_given = settings.team(team).bots not in (0, TeamSettings().bots)
            if is_given and team not in self._script.unmarked_teams:
                messages.append(f'"{team}.bots" is not used, as a mission has a bot for each spawn marker.')
        return [Problem("warning", f"{level.name}: {message}") for message in messages]

    def start_round(self) -> None:
        """Only the first round comes through here. Each later one goes back to a checkpoint."""
        self.world.set_resource(MissionState(nodes=find_nodes(self.arena, self._script)))
        spawn_the_cast(self._match, self._script)

    def round_seconds(self) -> float:
        return self.arena.settings.mission.time

    def break_seconds(self) -> float:
        settings = self.arena.settings
        return settings.mission.end_screen if self._is_played else settings.round_break

    def outcome(self) -> Outcome | None:
        ending = self._state.ending
        return (PLAYERS_TEAM if ending == WON else ENEMY, ending) if ending else None

    def time_up(self) -> Outcome:
        self._end("timeout")
        return ENEMY, "timeout"

    def is_unaware(self, side: Side) -> bool:
        return side.name != PLAYERS_TEAM

    def has_companions(self, side: Side) -> bool:
        return side.name == PLAYERS_TEAM

    def duty(self, side: Side) -> Node[Bot]:
        return players_duty if side.name == PLAYERS_TEAM else guard_duty

    def objective_order(self, bot: Bot) -> Move | Use | None:
        """Of the triggers that could be set off next, the nearest to where the objective points."""
        told = bot.side.objective(MissionSteps)
        step = min(
            told.steps, key=lambda step: math.dist(step.place, told.goal or bot.position), default=None
        )
        return None if step is None else Use(step.place) if step.needs_use else Move(step.place)

    def brain(self, side: Side) -> Brain:
        """Squads fight together, but with no enemy to go after each bot keeps to its duty."""
        team = (
            None
            if side.name == PLAYERS_TEAM
            else squad_tree(side, idle=Action(lambda _: FAILURE, "stand_down"))
        )
        return Brain(team=team, priority=soldier_priorities(self.duty(side)))

    def status(self) -> dict[str, Any]:
        state = self._state
        return {"mission": {"player": state.player, "objective": state.objective, "ending": state.ending}}

    def keep_checkpoints(self, world: World) -> None:
        state, checkpoints, next_at = self._state, world.resource(Checkpoints), world.resource(Rounds).next_at
        pressed = {signal.action for signal in world.signals.this_tick(ActionPressed)}
        if not checkpoints.start:
            checkpoints.start = snapshot(self._match)
        elif RETRY in pressed and state.ending != WON:
            self._try_again(checkpoints, from_the_start=False)
        elif pressed & {RETRY, RESTART} or (next_at is not None and world.time + ROUNDING >= next_at):
            self._try_again(checkpoints, from_the_start=True)
        elif (
            state.wants_checkpoint
            and not state.ending
            and _is_safe_to_save(self.arena.bots.get(state.player))
        ):
            state.wants_checkpoint, state.checkpoint_at = False, state.time
            checkpoints.last = snapshot(self._match)
            world.emit(CheckpointSaved(state.player))

    def run_mission(self, world: World) -> None:
        state, arena = self._state, self.arena
        if state.ending:
            return
        state.time += world.dt
        state.messages = [message for message in state.messages if message[1] > state.time]
        player, fired = arena.bots.get(state.player), len(state.fired)
        if player is None or not player.alive:
            self._end(DIED)
            return
        run_triggers(self._match, self._script)
        deaths = sum(side.state.deaths for side in arena.sides)
        if deaths != state.deaths or player.soldier.player:
            state.deaths, state.advanced_at = deaths, state.time
        if state.ending or not (self._script.has_a_winning_trigger or self._enemies_remain(player)):
            self._end(state.ending or WON)
        elif state.time - state.advanced_at > arena.settings.mission.patience:
            self._end(STUCK)
        elif fired != len(state.fired) or world.tick % round(_STEPS_INTERVAL * world.tick_rate) == 1:
            world.set_resource(self._steps())

    @property
    def _state(self) -> MissionState:
        return self.world.resource(MissionState)

    @property
    def _is_played(self) -> bool:
        return any(bot.soldier.player for bot in self.arena.rows)

    @cached_property
    def _script(self) -> Script:
        return Script(self.arena.built, self.arena.settings)

    def _enemies_remain(self, player: Bot) -> bool:
        """Those who have yet to spawn count. A mission that never had any enemy is not won by it."""
        if player.side.enemies_left or not self._state.spawned.keys() >= self._script.spawns.keys():
            return True
        return not any(side.state.deaths for side in self.arena.sides if player.side.hostile_to[side.index])

    def _end(self, reason: str) -> None:
        """Everyone stands still behind the end screen."""
        self._state.ending = reason
        for column in (Restraints.movement, Restraints.trigger, Restraints.mind):
            self.arena.table[column][:] = True

    def _try_again(self, checkpoints: Checkpoints, *, from_the_start: bool) -> None:
        world, rounds = self.world, self.world.resource(Rounds)
        if rounds.next_at is None:
            rounds.results.append(RoundEnded(None, *(self.outcome() or (None, ABANDONED))))
            world.emit(rounds.results[-1])
        checkpoints.last = b"" if from_the_start else checkpoints.last
        checkpoints.retries = 0 if from_the_start else checkpoints.retries + 1
        go_back(self._match, checkpoints.last or checkpoints.start)
        begin_round(self.arena, self.round_seconds())
        world.emit(Retried(self._state.player, bool(checkpoints.last)))

    def _steps(self) -> MissionSteps:
        arena, state = self.arena, self._state
        ready = (t for t in self._script.triggers if t.is_for_the_player and is_ready(arena, state, t))
        new = (each for each in ready if each.path not in state.fired and not each.lose)
        places = ((trigger, trigger.ground(arena.level)) for trigger in new if self._script.matters(trigger))
        goal = arena.tree.node(state.goal).global_position if self.world.exists(state.goal) else None
        return MissionSteps(
            tuple(MissionStep(at, bool(each.prompt), each.path) for each, at in places if at), goal
        )


def _is_safe_to_save(player: Bot | None) -> bool:
    """A retry should not start in the air, on a ladder or in a stream of bullets."""
    if player is None or not player.alive:
        return False
    return not (player.body.airborne or player.body.using or player.under_fire)
