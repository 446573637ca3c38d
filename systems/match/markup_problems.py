"""Markup that only a match can judge, since it names teams, kinds of bot or a plugin's components."""

from defilade.components.teams import USUAL_TEAMS
from defilade.engine.errors import Problem, suggestion
from defilade.systems.arena import Arena
from defilade.systems.modes.mission.problems import trigger_problems
from defilade.systems.world.spawn_areas import team_of


def markup_problems(arena: Arena) -> list[Problem]:
    scene, kinds = arena.built.imported.scene, [name.casefold() for name in arena.settings.kinds]
    problems = []
    for node, path in zip(scene.nodes, scene.paths(), strict=True):
        for name in node.components:
            if not arena.tree.knows(name):
                cure = "Register it in a plugin, or mend the property's name."
                message = f'"{path}" sets the component "{name}", which is unknown. {cure}'
                problems.append(Problem("warning", f"{arena.built.name}: {message}", path))
    teams = arena.settings.team_names
    for marker in arena.built.markers:
        if marker.team and marker.team not in USUAL_TEAMS and not team_of(marker, teams):
            cure = f"Use one of {', '.join(teams)}, or add it under [teams]."
            message = f'"{marker.path}" is for the team "{marker.team}", which is unknown, so any may use it.'
            problems.append(
                Problem("warning", f"{arena.built.name}: {message} {cure}", marker.path, marker.position)
            )
        kind = str(marker.options.get("kind", "")).casefold()
        if marker.kind == "spawn" and kind and kind not in kinds:
            cure = f"{suggestion(kind, kinds)} Use one of {', '.join(kinds)}, or add it under [kinds]."
            message = (
                f'"{marker.path}" spawns the kind "{kind}", which is unknown, so any bot may use it.{cure}'
            )
            problems.append(
                Problem("warning", f"{arena.built.name}: {message}", marker.path, marker.position)
            )
    return [*problems, *trigger_problems(arena.built, arena.settings)]
