"""A sound that plays at a node."""

from dataclasses import dataclass
from typing import Annotated

from defilade.engine.limits import Limits, NonNegative
from defilade.engine.plain_data import saved_as


@saved_as("AudioStreamPlayer3D")
@dataclass(slots=True)
class AudioStreamPlayer3D:
    stream: str = "chime"  # a shipped sound's name, or the path of a WAV or Ogg Vorbis file
    autoplay: bool = False  # it starts as it enters the match
    loop: bool = False
    max_distance: NonNegative = 25.0  # metres that it carries in the open
    volume_db: Annotated[float, Limits(-80, 0)] = 0.0
    pitch_scale: Annotated[float, Limits(0.25, 4)] = 1.0
    heard_by_bots: bool = False
    playing: bool = False
    ticks: int = 0  # for which it has played
    length: float = 0.0  # seconds at its own pitch; read from the file as it starts
    measured: str = ""  # the stream that `length` is of
    entered: bool = False  # `autoplay` has been acted on

    def play(self) -> None:
        """From the start, even if it is playing."""
        self.playing, self.ticks = True, 0

    def stop(self) -> None:
        self.playing, self.ticks = False, 0
