"""Fills a new match with its teams, its bots and its level's nodes."""

from defilade.systems.arena import Arena
from defilade.systems.match.admitting import admit_newcomers
from defilade.systems.match.rounds import check_room, start_round
from defilade.systems.match.spawning import enlist, outfit, team_node
from defilade.systems.modes.mode import Mode
from defilade.systems.world.level_nodes import add_level
from defilade.systems.world.spawn_areas import kind_at, team_of


def populate(arena: Arena, mode: Mode) -> None:
    """Bots come first, so that adding a prop to a level changes no bot's id."""
    sizes = mode.team_sizes()
    check_room(arena.built, mode, sum(sizes.values()))
    for team in sizes:
        arena.tree.add(team.title())
    parents = [team_node(arena, team) for team in sizes]
    for number in range(max(sizes.values())):
        for index, (team, size) in enumerate(sizes.items()):
            if number < size and arena.built.has_floor:
                enlist(arena, index, number, kind_for(arena, team, number), parents[index])
    add_level(arena)
    admit_newcomers(arena.world)
    arena.refresh()
    for bot in arena.rows:
        if bot.soldier.enlisted:
            outfit(arena, bot)
    start_round(arena.world)


def kind_for(arena: Arena, team: str, number: int) -> str:
    """Spawn markers that name a kind are filled first; the team's kinds take turns for the rest."""
    spawns = (m for m in arena.level.markers if m.kind == "spawn" and "kind" in m.options)
    marked = [kind for m in spawns if team_of(m, [team]) == team and (kind := kind_at(m, arena.settings))]
    if number < len(marked):
        return marked[number]
    kinds = arena.settings.team(team).kinds
    return kinds[(number - len(marked)) % len(kinds)]
