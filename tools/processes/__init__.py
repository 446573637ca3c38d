"""Worker processes that can be stopped at a time limit, and that end with their parent."""

from defilade.tools.processes.crew import Crew, TimedOut, WorkerLost

__all__ = ["Crew", "TimedOut", "WorkerLost"]
