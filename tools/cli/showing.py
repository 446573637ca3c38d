"""The options of how a match is shown, which `view` and `replay` share."""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from defilade.engine.errors import InputError
from defilade.engine.parsing import ParseError, decimal, within
from defilade.tools.cli.console import say

if TYPE_CHECKING:
    from defilade.systems.recording import Timeline
    from defilade.tools.viewer.camera import CameraMode
    from defilade.tools.viewer.reloading import Sources
    from defilade.tools.viewer.session import Session
    from defilade.tools.viewer.window import Quality

CameraName = StrEnum("CameraName", "orbit fly top follow eyes walk")
QualityName = StrEnum("QualityName", "auto full fast plain")

_picture_option = partial(typer.Option, rich_help_panel="What is shown")
CameraOption = Annotated[CameraName | None, _picture_option("--camera", help="Start with this camera.")]
OverlayOption = Annotated[
    list[str] | None,
    _picture_option("--overlay", metavar="NAME", help="navmesh, cover, paths, vision, ...; repeatable."),
]
PlaytestOption = Annotated[
    Path | None,
    _picture_option("--playtest", metavar="FILE.json", help="Show the findings and heat maps of its --json."),
]
SelectOption = Annotated[
    str | None, _picture_option("--select", metavar="BOT", help='An id, or a name such as "Red 1".')
]
CutOption = Annotated[
    str | None, _picture_option("--cut", metavar="METRES", help="Hide what is above this height, or: off.")
]
SizeOption = Annotated[
    str, _picture_option("--size", metavar="WxH", help="Of the window or picture, in pixels.")
]
PanelsOption = Annotated[
    bool | None,
    _picture_option("--panels/--no-panels", help="By default a window has them and a picture does not."),
]
LookAtOption = Annotated[
    list[str] | None,
    _picture_option("--look-at", metavar="X,Y,Z", help="Start paused, looking at this place; repeatable."),
]
QualityOption = Annotated[QualityName, _picture_option("--quality", help="plain uses no shaders.")]

_SIDES = (160, 8192)  # pixels
_FARTHEST = 1e6  # metres


@dataclass(frozen=True)
class ViewOptions:
    """How a match is first shown."""

    camera: CameraName | None = None
    overlays: list[str] | None = None
    select: str | None = None
    cut: str | None = None
    size: str = "1280x720"
    panels: bool | None = None
    quality: QualityName = QualityName.auto
    look_at: list[str] | None = None
    playtest: Path | None = None

    def places(self) -> list[tuple[float, ...]]:
        return [_place(text) for text in self.look_at or ()]

    def pixels(self) -> tuple[int, int]:
        found = re.fullmatch(r"(\d+)\s*[x×,]\s*(\d+)", self.size.strip().lower())
        if not found or not all(_SIDES[0] <= int(side) <= _SIDES[1] for side in found.groups()):
            raise InputError(
                f'--size cannot be "{self.size}". Write it as in 1280x720, '
                f"with sides from {_SIDES[0]} to {_SIDES[1]}."
            )
        return int(found[1]), int(found[2])


def show(
    timeline: "Timeline",
    look: ViewOptions,
    screenshot: Path | None = None,
    *,
    paused: bool = False,
    player: str | None = None,
    sources: "Sources | None" = None,
    record: Path | None = None,
) -> "Timeline":
    """Open a window or save a picture. Returns the timeline that was last shown."""
    from defilade.tools.playtest.saved import read_playtest
    from defilade.tools.viewer.app import Viewer

    playtest = look.playtest and read_playtest(look.playtest, timeline.level.name)
    size, quality = look.pixels(), cast("Quality", look.quality.value)
    with Viewer(timeline, size=size, visible=not screenshot, quality=quality, panels=look.panels) as viewer:
        session = viewer.session
        session.notices.report = partial(say, error=True)
        session.playback.paused = paused or screenshot is not None or bool(look.look_at)
        if playtest:
            session.open_playtest(playtest)
            session.overlays |= set() if look.overlays else {"findings", "heat_presence"}
        _arrange(session, look)
        if player:
            session.play(player)
        if sources:
            viewer.watch(sources)
        try:
            if screenshot:
                viewer.screenshot(screenshot)
            else:
                viewer.run()
        finally:
            if record:
                session.timeline.save(record)
    return session.timeline


def _arrange(session: "Session", look: ViewOptions) -> None:
    from defilade.engine.settings import named
    from defilade.tools.viewer.overlays.catalogue import overlay_entries

    known = {entry.name: entry.name for entry in overlay_entries(session.layers, has_playtest=True)}
    for names in look.overlays or ():
        session.overlays |= {named(known, name, "--overlay") for name in names.split(",")}
    offered = {entry.name for entry in overlay_entries(session.layers, has_playtest=session.has_playtest)}
    if missing := session.overlays & (known.keys() - offered):
        raise InputError(f"--overlay {min(missing)} needs a playtest. Add --playtest FILE.json.")
    if look.select is not None:
        roster = session.moment.frame.roster
        wanted = re.sub(r"(?<=[a-z])[ _-]*(?=\d)", " ", look.select.lower())
        is_id = wanted.isdecimal() and int(wanted) in roster.ids
        session.select(
            int(wanted)
            if is_id
            else named(dict(zip(roster.names, roster.ids, strict=True)), wanted, "--select")
        )
    if look.look_at:
        session.look_at(look.places())
    if look.cut is not None:
        session.viewpoint.is_cutting = look.cut.lower() != "off"
        if session.viewpoint.is_cutting:
            session.viewpoint.cut_height = _height(look.cut)
    if look.camera:
        session.use_camera(cast("CameraMode", look.camera.value))
        if session.camera.is_map and not look.look_at:
            session.viewpoint.frame_level()


def _place(text: str) -> tuple[float, ...]:
    with suppress(ParseError):
        place = tuple(within(decimal(part), -_FARTHEST, _FARTHEST) for part in text.strip("[]() ").split(","))
        if len(place) == 3:
            return place
    raise InputError(f'--look-at cannot be "{text}". Give x, y and z in metres, as in 12.5,-3,0.')


def _height(text: str) -> float:
    try:
        return within(decimal(text), -_FARTHEST, _FARTHEST)
    except ParseError:
        raise InputError(f'--cut cannot be "{text}". Give a height in metres, or "off".') from None
