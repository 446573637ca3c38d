"""A PettingZoo environment for several learners, and a Gymnasium one for one."""

import dataclasses
import operator
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import CloudpickleWrapper
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from defilade.engine.arrays import Floats
from defilade.engine.errors import BadValue, InputError
from defilade.engine.level import Level
from defilade.engine.settings import named
from defilade.systems import Match, Settings
from defilade.systems.policies.layout import (
    ACTIONS,
    CONTROLS,
    OBSERVATION_VERSION,
    SIZES,
    TACTICAL_ACTIONS,
    ticks_a_step,
)
from defilade.tools.learning.episode import Episode
from defilade.tools.learning.learners import agent_name, choose_learners
from defilade.tools.learning.rewards import Rewards, Term
from defilade.tools.playtest.variant import settings_of_match
from defilade.tools.testing.picture import draw_picture

Observation: TypeAlias = dict[str, NDArray[Any]]
Info: TypeAlias = dict[str, Any]

_RENDER_MODES = ["rgb_array"]
_SEEDS = 2**24  # that an episode with no seed of its own is drawn from, for each start


class TeamEnv(ParallelEnv):  # type: ignore[misc]
    """An episode is one round. Every learner is an agent until it ends, though it may be dead."""

    def __init__(
        self,
        level: Level | str | Path,
        settings: Settings | Mapping[str, Any] | None = None,
        learners: str | Sequence[str] = "red",
        actions: str = "tactical",
        *,
        rewards: Mapping[str | Term, float] | None = None,
        render_mode: str | None = "rgb_array",
        **options: Any,
    ) -> None:
        """`options` are the `plugins`, `brains` and `mode` of `Match`."""
        self.actions, self._rewards = named(ACTIONS, actions, "actions"), Rewards(rewards or {})
        self.render_mode = render_mode and named(
            {mode: mode for mode in _RENDER_MODES}, render_mode, "render_mode"
        )
        first = Match(level, settings, **options)
        self.level, self.settings, self._options = first.arena.built, first.settings, options
        self.possible_agents: list[str] = choose_learners(first, learners)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: self._action_space() for agent in self.possible_agents}
        self._episode: Episode | None = None
        self._chance: random.Random | None = None  # of the seeds that follow the last that was given
        is_seeded = "seed" in (settings.changes() if isinstance(settings, Settings) else settings or ())
        self._next_seed = self.settings.seed if is_seeded else None
        self.ticks_a_step = ticks_a_step(self.actions, self.settings.tick_rate, self.settings.think_period)
        self.metadata = {
            "name": f"defilade_v{OBSERVATION_VERSION}",
            "render_modes": _RENDER_MODES,
            "render_fps": self.settings.tick_rate / self.ticks_a_step,
        }

    @property
    def match(self) -> Match:
        """This episode's. It holds the whole truth, which is not for a policy to see."""
        return self._playing().match

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        """`options` may give the number of the `start` to open with, and a file to `record` to."""
        self.close()
        self.agents, options = [], options or {}
        settings = settings_of_match(self.settings, self._seed(seed), 1)
        if (start := options.get("start")) is not None:
            if start not in range(1, len(settings.given_starts.starts) + 1):
                count = len(settings.given_starts.starts)
                raise BadValue(
                    f'There is no start {start!r}. The setting "starts" has {count}, counted from 1.'
                )
            settings = dataclasses.replace(settings, first_start=int(start))
        if (record := options.get("record")) and not isinstance(record, str | Path):
            raise BadValue(f'The option "record" cannot be {record!r}. Give the name of a file to write.')
        match = Match(self.level, settings, **self._options)
        ids = {agent_name(bot): bot.id for bot in match.arena.rows if bot.soldier.enlisted}
        learners = [ids[agent] for agent in self.possible_agents]
        self._episode = episode = Episode(match, learners, self.actions, record)
        self.agents = self.possible_agents[:]
        infos = [{"alive": bot.alive, "seed": settings.seed} for bot in episode.bots]
        return self._observations(), dict(zip(self.agents, infos, strict=True))

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """An agent that is left out stands still."""
        episode, agents = self._playing(), self.agents
        if not agents:
            raise InputError("The episode has ended. Call reset().")
        if not isinstance(actions, Mapping):
            raise BadValue(f"The actions must be a dict by agent, as in {{{agents[0]!r}: action}}.")
        for unknown in actions.keys() - set(agents):
            raise BadValue(f"{unknown!r} is no agent. The agents are {', '.join(agents)}.")
        if self.actions == "tactical":
            step, allowed = episode.play_tactical([_number(a, actions.get(a, 0)) for a in agents])
        else:
            step, allowed = episode.play_controls(_controls(agents, actions)), [True] * len(agents)
        bots, result = episode.bots, episode.result
        terms = self._rewards.of(bots, step)
        infos = {
            agent: {"alive": bot.alive, "allowed": was_allowed, "rewards": own}
            | ({"winner": result.winner or "", "reason": result.reason} if result else {})
            for agent, bot, was_allowed, own in zip(agents, bots, allowed, terms, strict=True)
        }
        cut_short = result is not None and episode.match.mode.respawns
        ended, observations = result is not None and not cut_short, self._observations()
        self.agents = [] if result else agents
        rewards = {agent: sum(own.values(), 0.0) for agent, own in zip(agents, terms, strict=True)}
        return observations, rewards, dict.fromkeys(agents, ended), dict.fromkeys(agents, cut_short), infos

    def render(self) -> NDArray[np.uint8]:
        """The level from above, with every bot and its recent trail: rows of red, green and blue."""
        episode = self._playing()
        return np.array(draw_picture(episode.match, episode.trails()))

    def close(self) -> None:
        if self._episode:
            self._episode.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy plays on from the same moment. It does not go on with a recording."""
        state, episode = vars(self).copy(), self._episode
        state["_episode"] = episode and (episode.match.save(), episode.match.settings, episode.ids)
        code: Any = {name: state.pop(name) for name in ("_options", "_rewards")}
        return state | {"code": CloudpickleWrapper(code)}  # plain pickle refuses lambdas and trees' leaves

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state.pop("code").fn, **state)
        if state["_episode"]:
            saved, settings, ids = state["_episode"]
            self._episode = Episode(
                Match(self.level, settings, snapshot=saved, **self._options), ids, self.actions
            )

    def _playing(self) -> Episode:
        if self._episode is None:
            raise InputError("No episode has begun. Call reset().")
        return self._episode

    def _seed(self, given: int | None) -> int:
        """With none given, it goes on to the next start, by a seed that no other environment has."""
        starts = len(self.settings.given_starts.starts) or 1
        if given is not None:
            if not isinstance(given, int | np.integer):
                raise BadValue(f"A seed cannot be {given!r}. Give a whole number.")
            self._next_seed, self._chance = int(given), None
        if self._next_seed is None:
            self._next_seed = self.settings.seed + starts * random.SystemRandom().randrange(_SEEDS)
        seed, self._chance = self._next_seed, self._chance or random.Random(self._next_seed)
        self._next_seed = seed + 1 + starts * self._chance.randrange(_SEEDS)
        return seed

    def _observations(self) -> dict[str, Observation]:
        seen = self._playing().seen
        if self.actions == "controls":
            return {agent: {"observation": row} for agent, row in zip(self.agents, seen.values, strict=True)}
        rows = zip(self.agents, seen.values.copy(), seen.masks.astype(np.int8), strict=True)
        return {agent: {"observation": values, "action_mask": mask} for agent, values, mask in rows}

    def _observation_space(self) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {"observation": spaces.Box(-1, 1, (SIZES[self.actions],))}
        if self.actions == "tactical":
            parts["action_mask"] = spaces.Box(0, 1, (TACTICAL_ACTIONS,), np.int8)
        return spaces.Dict(parts)

    def _action_space(self) -> spaces.Space[Any]:
        is_tactical = self.actions == "tactical"
        return spaces.Discrete(TACTICAL_ACTIONS) if is_tactical else spaces.Box(-1, 1, (len(CONTROLS),))


class BotEnv(gymnasium.Env[Observation, Any]):
    """One learner. Its teammates are the built-in bots, or whatever the settings name."""

    def __init__(
        self,
        level: Level | str | Path,
        settings: Settings | Mapping[str, Any] | None = None,
        learner: str = "red_0",
        actions: str = "tactical",
        **options: Any,
    ) -> None:
        """`options` are those of `parallel_env`. If `learner` is a team, it is that team's first bot."""
        self._team = team = TeamEnv(level, settings, learner, actions, **options)
        self._agent = agent = team.possible_agents[0]
        team.possible_agents = [agent]
        self.observation_space, self.action_space = team.observation_space(agent), team.action_space(agent)
        self.metadata, self.render_mode = dict(team.metadata), team.render_mode

    @property
    def match(self) -> Match:
        return self._team.match

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        observations, infos = self._team.reset(seed, options)
        return observations[self._agent], infos[self._agent]

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        seen, reward, ended, cut_short, info = (
            part[self._agent] for part in self._team.step({self._agent: action})
        )
        return seen, reward, ended, cut_short, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The last observation's mask, as sb3-contrib's MaskablePPO asks for it."""
        return np.array(self._team._playing().seen.masks[0])

    def render(self) -> Any:
        return self._team.render()

    def close(self) -> None:
        self._team.close()


parallel_env, gym_env = TeamEnv, BotEnv


def _number(agent: str, action: Any) -> int:
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < TACTICAL_ACTIONS:
        raise BadValue(
            f"{agent}'s action cannot be {action!r}. Give a whole number below {TACTICAL_ACTIONS}."
        )
    return number


def _controls(agents: list[str], actions: Mapping[str, Any]) -> Floats:
    values = np.zeros((len(agents), len(CONTROLS)))
    for row, agent in enumerate(agents):
        try:
            action = actions.get(agent, values[row])
            values[row] = action if len(action) == len(CONTROLS) else np.nan
        except (TypeError, ValueError):
            values[row] = np.nan
    if not np.isfinite(values).all():
        agent = agents[int(np.isfinite(values).all(axis=1).argmin())]
        raise BadValue(f"{agent}'s action cannot be {actions[agent]!r}. Give {len(CONTROLS)} finite numbers.")
    return values
