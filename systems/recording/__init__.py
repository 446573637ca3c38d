"""Record a match, play it back, ask any bot why at any moment, and play on from there."""

from defilade.systems.recording.explanation import Belief, Explanation, NodeView, QueryView
from defilade.systems.recording.file import RECORDING_FORMAT, read_recording
from defilade.systems.recording.frame import Frame, RecordedEvent, Roster
from defilade.systems.recording.marks import Mark
from defilade.systems.recording.recorder import Recorder
from defilade.systems.recording.recording import Recording
from defilade.systems.recording.timeline import Timeline
from defilade.systems.recording.tracing import write_trace

Happening = RecordedEvent  # its released name

__all__ = [
    "RECORDING_FORMAT",
    "Belief",
    "Explanation",
    "Frame",
    "Happening",
    "Mark",
    "NodeView",
    "QueryView",
    "RecordedEvent",
    "Recorder",
    "Recording",
    "Roster",
    "Timeline",
    "read_recording",
    "write_trace",
]
