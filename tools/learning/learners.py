"""The names by which bots are picked out to learn, or to be learned from."""

from collections.abc import Sequence

from defilade.engine.errors import InputError
from defilade.engine.settings import named
from defilade.systems import Bot, Match
from defilade.systems.settings.teams import ALL


def agent_name(bot: Bot) -> str:
    return f"{bot.team}_{bot.soldier.number}"


def choose_learners(match: Match, names: str | Sequence[str], what: str = "learners") -> list[str]:
    """The agents that are meant by names such as "red", "blue_2" or "all". A text may list several."""
    bots = sorted((bot for bot in match.arena.rows if bot.soldier.enlisted), key=lambda bot: bot.side.index)
    groups: dict[str, list[Bot]] = {ALL: bots}
    groups |= {team: [bot for bot in bots if bot.team == team] for team in match.settings.team_names}
    groups |= {agent_name(bot): [bot] for bot in bots}
    words = names.split(",") if isinstance(names, str) else names
    chosen = [agent_name(bot) for word in words for bot in named(groups, str(word).strip(), what)]
    if not chosen:
        raise InputError(f"{what}: {names!r} has no bots in this match. Name a team that has some.")
    return list(dict.fromkeys(chosen))
