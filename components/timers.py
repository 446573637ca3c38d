"""A countdown in the match's time."""

from dataclasses import dataclass, field

from defilade.engine.errors import InputError
from defilade.engine.limits import Positive
from defilade.engine.plain_data import saved_as
from defilade.engine.settings import NOT_A_SETTING


@saved_as("Timer")
@dataclass(slots=True)
class Timer:
    """Emits `TimedOut`, at most once a tick. It runs once it is started, or at once with `autostart`."""

    wait_time: Positive = 1.0  # seconds
    one_shot: bool = False  # otherwise it starts again each time
    autostart: bool = False  # cleared once acted on
    paused: bool = False
    time_left: float = field(default=0.0, metadata=NOT_A_SETTING)  # seconds; 0 while it is stopped

    @property
    def is_stopped(self) -> bool:
        return self.time_left <= 0 and not self.autostart

    def start(self, wait_time: float | None = None) -> None:
        """Count down from the top, even if it is running."""
        seconds = self.wait_time if wait_time is None else wait_time
        if not seconds > 0:
            raise InputError(f"A Timer cannot wait for {seconds} s. Give a time above 0.")
        self.wait_time = self.time_left = seconds
        self.autostart = False

    def stop(self) -> None:
        self.time_left, self.autostart = 0.0, False
