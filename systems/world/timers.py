"""Counts timers down."""

from defilade.components import Timer
from defilade.components.times import ROUNDING
from defilade.engine.world import World
from defilade.systems.signals import TimedOut
from defilade.systems.world.stage import Stage


def run_timers(world: World) -> None:
    for entity, timer in world.query(Timer):
        if timer.autostart:
            timer.start()
        if timer.paused or timer.is_stopped:
            continue
        timer.time_left -= world.dt
        if timer.time_left < ROUNDING:
            # What the tick overshot is carried over, so that a repeating timer does not drift.
            timer.time_left = 0.0 if timer.one_shot else max(timer.time_left + timer.wait_time, ROUNDING)
            world.emit(TimedOut(None, world.service(Stage).path_of(entity), entity))
