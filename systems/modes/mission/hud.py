"""A mission's objective, texts and end screen, as items of the HUD."""

import math
from collections.abc import Iterator

from defilade.engine.vectors import raised
from defilade.engine.wording import clock
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.modes.mission.checkpoints import Checkpoints
from defilade.systems.modes.mission.script import Script
from defilade.systems.modes.mission.state import DIED, STUCK, WON, MissionState
from defilade.systems.world.hud import HudItem, HudMarker, HudText

RETRY, RESTART = "retry", "restart"  # input actions

_NEWS = 3.0  # seconds for which a new objective or a checkpoint is announced
_COUNTDOWN = 5.0  # seconds; a delay this long before a loss is a time limit
_MOST_MESSAGES = 3
_PIN_HEIGHT = 0.4  # metres above the goal
_GOLD, _GREEN, _RED = "#ffcc47", "#6fdc8c", "#ff6b5e"
_CAUSES = {DIED: "You were killed.", STUCK: "The bot in the player's place found no way on."}


def show_mission(script: Script, world: World) -> Iterator[HudItem]:
    state, arena = world.resource(MissionState), world.service(Arena)
    if state.ending:
        yield from _end_screen(arena, state)
        return
    if state.objective:
        is_new = state.time - state.objective_at < _NEWS
        yield HudText("NEW OBJECTIVE" if is_new else "OBJECTIVE", "top_right", "small", colour=_GOLD)
        yield HudText(state.objective, "top_right", "large" if is_new else "normal")
    if state.checkpoint_at is not None and state.time - state.checkpoint_at < _NEWS:
        yield HudText("Checkpoint", "top_right", "small", colour=_GREEN)
    for trigger in script.triggers:
        if trigger.lose and trigger.delay >= _COUNTDOWN and trigger.path in state.due:
            yield HudText(
                clock(math.ceil(state.due[trigger.path][0] - state.time)), "top", "large", colour=_RED
            )
    for text, _ in state.messages[-_MOST_MESSAGES:]:
        yield HudText(text, "top")
    if state.prompt:
        yield HudText(state.prompt, "centre", action="use", bot=state.player)
    elif world.exists(state.goal):
        yield HudMarker(raised(arena.tree.node(state.goal).global_position, _PIN_HEIGHT))


def _end_screen(arena: Arena, state: MissionState) -> Iterator[HudItem]:
    checkpoints, won = arena.world.resource(Checkpoints), state.ending == WON
    title, colour = ("Mission complete", _GREEN) if won else ("Mission failed", _RED)
    yield HudText(title, "centre", "title", colour=colour)
    if words := state.last_words or _CAUSES.get(state.ending):
        yield HudText(words, "centre")
    player = arena.bots.get(state.player)
    time, kills = clock(state.time), player.soldier.kills if player else 0
    yield HudText(f"Time {time}     Kills {kills}     Retries {checkpoints.retries}", "centre", "large")
    if checkpoints.last and not won:
        yield HudText("Retry from the last checkpoint", "centre", action=RETRY)
        yield HudText("Start again", "centre", action=RESTART)
    else:
        yield HudText("Play again" if won else "Try again", "centre", action=RETRY)
