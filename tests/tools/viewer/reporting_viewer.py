"""The real `defilade` command, which also writes what it shows to a file after each frame.

Usage: python reporting_viewer.py STATE.json ARGUMENTS...
"""

import itertools
import json
import sys
from pathlib import Path

from defilade.tools.cli import main
from defilade.tools.viewer.app import Viewer

STATE = Path(sys.argv.pop(1))
FRAMES = itertools.count()
step = Viewer.step


def report(viewer):
    session = viewer.session
    frame, walker = session.moment.frame, session.viewpoint.walker
    pixels = session.camera.project(frame.position + (0, 0, 1.0)).tolist()  # noqa: RUF005
    controls = {}
    if viewer.panels:
        from defilade.tools.viewer.panels.widgets import landmarks as controls
    return {
        "frame": next(FRAMES),
        "tick": session.timeline.tick,
        "last_tick": session.timeline.last_tick,
        "paused": session.playback.paused,
        "playing": session.is_playing,
        "has_mouse": viewer.devices.captured,
        "selected": frame.name(session.selected),
        "overlays": sorted(session.overlays),
        "camera": session.camera.mode,
        "yaw": session.camera.yaw,
        "feet": walker and walker.feet,
        "score": frame.score,
        "bots": {
            name: {
                "pixel": pixels[row],
                "position": frame.position[row].tolist(),
                "health": frame.health[row],
                "loaded": int(frame.loaded[row]),
            }
            for row, name in enumerate(frame.roster.names)
        },
        "written": viewer.canvas.written,
        "controls": controls,
    }


def reporting_step(viewer, seconds=None):
    step(viewer, seconds)
    draft = STATE.with_suffix(".part")
    draft.write_text(json.dumps(report(viewer)))
    draft.replace(STATE)


Viewer.step = reporting_step
main()
