"""Turns keys and the mouse into requests to the session, and into the player's `Controls`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from defilade.engine.vectors import direction
from defilade.systems.bot import Bot
from defilade.systems.combat.inventory import next_throwable, throwables_held
from defilade.systems.world.actions import GameAction
from defilade.tools.viewer.camera import CAMERA_MODES
from defilade.tools.viewer.devices import Devices, Press
from defilade.tools.viewer.overlays.catalogue import overlay_entries
from defilade.tools.viewer.overlays.probes import HOVERS
from defilade.tools.viewer.picking import Spot, body_at, spot_at
from defilade.tools.viewer.preferences import GAME, WEAPON_ACTIONS, preferences_path
from defilade.tools.viewer.session import Session

__all__ = ["Handling"]

_BUTTONS = ("mouse1", "mouse2", "mouse3")
_CLICK_SLACK = 5.0  # pixels that a click may wander before it is a drag
_DRAG_RATE = 0.3  # degrees a pixel
_ZOOM_STEP = 1.18
_FLY_SPEED = (6.0, 0.5)  # m/s at least, and distances to the target a second
_HURRY = 3.0
_SOFT_PACE = 0.45  # of the run speed
_THROW = 0.75  # of the hardest
_CUT_STEP = 0.5  # metres
_SKIP = 5.0  # seconds
_STEEPEST = 89.0  # degrees


class Handling:
    def __init__(self, session: Session, devices: Devices, save_picture: Callable[[], object]) -> None:
        self._session, self._devices = session, devices
        self._keys = session.preferences.keys
        self._drag: str | None = None  # the button
        self._dragged = 0.0  # pixels
        self._look: tuple[float, float] | None = None  # the player's, which runs ahead of the ticks
        self._round = 0  # that the look is for; a new one puts the player somewhere else
        self._commands = self._list_commands() | {"picture": save_picture}

    def update(self, seconds: float, *, over_panel: bool, typing: bool) -> None:
        session = self._session
        self._adopt_actions()
        was_captured, motion = self._devices.captured, self._devices.motion()
        if was_captured:
            self._turn_head(*motion)
        elif self._drag:
            self._drag_by(*motion)
        for press in self._devices.presses():
            self._take(press, over_panel and not session.has_mouse, typing)
        self._devices.capture(session.has_mouse)
        if not (session.is_playing and session.moment.frame.alive[session.row]):
            self._look = None
        if not session.is_playing or session.playback.paused:
            self._move_camera(seconds)
            self._keys.flush()

    def controls(self) -> dict[str, Any] | None:
        """The player's, for the coming tick."""
        session, keys = self._session, self._keys
        look = self._player_look()
        actions = {
            name: True
            for name, action in self._game_actions().items()
            if (keys.is_pressed if action.repeats else keys.is_just_pressed)(f"{GAME}/{name}")
        }
        if look is None:
            keys.flush()
            return actions if session.is_playing and actions else None
        controls = {
            **actions,
            "move": self._stride(look[0]),
            "look": look,
            **{
                name: keys.is_pressed(name) and session.has_mouse
                for name in ("fire", "jump", "crouch", "use", "sights")
            },
            "reload": keys.is_pressed("reload"),
            "drop": keys.is_just_pressed("drop"),
            "throw": _THROW if keys.is_just_pressed("throw") else 0.0,
        }
        if match := session.timeline.match:
            controls |= self._switches(match.arena.bots[session.selected or 0])
        keys.flush()
        return controls

    def aim_camera(self) -> None:
        """Show the player's newest look, with the recoil that the shots will have."""
        session, match = self._session, self._session.timeline.match
        if (look := self._player_look()) and match and session.selected is not None:
            yaw, pitch = match.arena.bots[session.selected].weapon.recoil
            camera = session.viewpoint.camera
            camera.yaw, camera.pitch = look[0] + yaw, min(look[1] + pitch, _STEEPEST)

    def spot_under_mouse(self) -> Spot | None:
        session = self._session
        middle = (session.camera.size[0] / 2, session.camera.size[1] / 2)
        pixel = middle if session.has_mouse else self._devices.pointer
        physics = session.level.physics
        return pixel and spot_at(physics, session.camera, pixel, session.viewpoint.cut)

    def _switches(self, player: Bot) -> dict[str, int]:
        """The weapon and the throwable that have just been asked for, if any."""
        struck, carried, wanted = self._keys.is_just_pressed, player.inventory, {}
        if step := struck("next_weapon") - struck("previous_weapon"):
            wanted["weapon"] = (carried.weapon + step) % max(len(carried.weapons), 1)
        for index, action in enumerate(WEAPON_ACTIONS[: len(carried.weapons)]):
            if struck(action):
                wanted["weapon"] = index
        if struck("next_throwable") or (not player.weapon.grenades and any(throwables_held(player).values())):
            wanted["throwable"] = next_throwable(player)
        return wanted

    def _game_actions(self) -> dict[str, GameAction]:
        match = self._session.timeline.match
        return match.arena.actions.by_name if match else {}

    def _adopt_actions(self) -> None:
        preferences = self._session.preferences
        for pair in preferences.adopt(self._game_actions()):
            one, other = (preferences.actions[name].title for name in pair)
            self._session.notices.tell(f'"{one}" shares its key with "{other}". Change one under Keys.')

    def _take(self, press: Press, over_panel: bool, typing: bool) -> None:
        session, key = self._session, press.key
        if not press.down:
            self._keys.release(key)
            if key == self._drag:
                self._end_drag()
        elif session.rebinding:
            self._rebind(session.rebinding, key)
        elif key == "mouse1" and session.shows_help:
            session.shows_help = False
        elif key.startswith(("mouse", "wheel")) and not session.has_mouse:
            if not over_panel:
                self._press_in_view(key)
        elif not typing:
            self._keys.press(key)
            for action in self._meant_by(key):
                self._commands.get(action, lambda: None)()

    def _meant_by(self, key: str) -> list[str]:
        session, actions = self._session, self._keys.actions_of(key)
        if not session.has_mouse:
            return actions
        preferences, walks = session.preferences, session.camera.mode == "walk"
        if any(a in ("jump", "crouch") if walks else preferences.is_for_playing(a) for a in actions):
            return []
        return [a for a in actions if not session.is_playing or preferences.actions[a].group != "Look"]

    def _press_in_view(self, key: str) -> None:
        session = self._session
        if key == "mouse1" and (session.is_playing or session.camera.mode == "walk"):
            session.has_mouse = True
            session.playback.paused &= not session.is_playing
        elif key in _BUTTONS:
            self._drag, self._dragged = key, 0.0
        elif key in ("wheel_up", "wheel_down"):
            self._zoom(1 / _ZOOM_STEP if key == "wheel_up" else _ZOOM_STEP)

    def _zoom(self, factor: float) -> None:
        viewpoint, camera = self._session.viewpoint, self._session.camera
        viewpoint.stop_flying()
        if camera.mode == "follow":
            viewpoint.follow_distance = min(max(viewpoint.follow_distance * factor, 1.5), 60)
        elif not camera.is_first_person:
            spot = self.spot_under_mouse()
            camera.zoom(factor, spot.point if spot else None)

    def _drag_by(self, across: float, down: float) -> None:
        camera = self._session.camera
        self._dragged += math.hypot(across, down)
        if self._dragged < _CLICK_SLACK or camera.is_first_person:
            return
        self._session.viewpoint.stop_flying()
        turn = -across * _DRAG_RATE, -down * _DRAG_RATE
        if camera.mode == "follow":
            camera.orbit(*turn)
        elif (
            camera.is_map
            or self._drag == "mouse2"
            or (self._drag == "mouse1" and self._keys.is_pressed("hurry"))
        ):
            camera.pan(across, down)
        elif camera.mode == "fly" or self._drag == "mouse3":
            camera.look(turn[0] / 2, turn[1] / 2)
        else:
            camera.orbit(*turn)

    def _end_drag(self) -> None:
        session, pixel = self._session, self._devices.pointer
        is_click, self._drag = self._drag == "mouse1" and self._dragged < _CLICK_SLACK, None
        if not is_click or pixel is None:
            return
        if session.is_placing_threat:
            self._drop_threat()
            return
        stances, cut = session.moment.stances, session.viewpoint.cut
        shown = stances.take(
            session.moment.present & (stances.position[:, 2] < (np.inf if cut is None else cut))
        )
        if (bot := body_at(shown, session.camera, pixel)) is not None:
            session.select(bot)
        elif spot := self.spot_under_mouse():
            session.select_mesh(spot.node)
        else:
            session.select(None)

    def _turn_head(self, across: float, down: float) -> None:
        preferences = self._session.preferences
        sensitivity = preferences.sensitivity / self._session.camera.magnification
        yaw = -across * sensitivity
        pitch = down * sensitivity * (1 if preferences.invert_mouse else -1)
        if look := self._player_look():
            self._look = (look[0] + yaw) % 360, min(max(look[1] + pitch, -_STEEPEST), _STEEPEST)
        else:
            self._session.camera.orbit(yaw, pitch)

    def _player_look(self) -> tuple[float, float] | None:
        session = self._session
        frame, row = session.moment.frame, session.row
        if row is None or not session.is_playing or not frame.alive[row]:
            self._look = None
        elif self._look is None or frame.round_number != self._round:
            self._round = frame.round_number
            self._look = float(frame.yaw[row]), float(frame.pitch[row])
        return self._look

    def _stride(self, yaw: float) -> tuple[float, float]:
        ahead, aside = self._keys.axis("back", "forward"), self._keys.axis("left", "right")
        walks = self._keys.is_pressed("hurry") or (
            self._session.is_playing and self._keys.is_pressed("sights")
        )
        pace = (_SOFT_PACE if walks else 1.0) / max(math.hypot(ahead, aside), 1.0)
        x, y, _ = direction(yaw, 0)
        return (x * ahead + y * aside) * pace, (y * ahead - x * aside) * pace

    def _move_camera(self, seconds: float) -> None:
        session, keys, camera = self._session, self._keys, self._session.camera
        if walker := session.viewpoint.walker:
            if walker.level is not session.level:
                walker.enter(session.level)
            walker.meet(session.moment.poses)
            jump, crouch = keys.is_pressed("jump") and session.has_mouse, keys.is_pressed("crouch")
            walker.advance(seconds, self._stride(camera.yaw), jump=jump, crouch=crouch)
        elif camera.mode in ("orbit", "fly", "top"):
            ahead = camera.axes[1] if camera.mode == "fly" else np.array(direction(camera.angles[0], 0))
            way = ahead * keys.axis("back", "forward") + camera.axes[0] * keys.axis("left", "right")
            way[2] += keys.axis("down", "up")
            if way.any():
                speed = max(
                    _FLY_SPEED[0], camera.distance * _FLY_SPEED[1] * (0.4 if camera.mode == "fly" else 1)
                )
                session.viewpoint.stop_flying()
                camera.move(way * speed * seconds * (_HURRY if keys.is_pressed("hurry") else 1))

    def _rebind(self, action: str, key: str) -> None:
        session = self._session
        session.rebinding = None
        if key != "escape":
            for loser in session.preferences.bind(action, key):
                title, now = session.preferences.actions[loser].title, session.preferences.label(loser)
                session.notices.tell(f'"{title}" had that key, and now has {now}.')
            with session.notices.refusals():
                session.preferences.save(preferences_path())

    def _list_commands(self) -> dict[str, Callable[[], object]]:
        session, playback = self._session, self._session.playback
        return {
            **{mode: partial(session.use_camera, mode) for mode in CAMERA_MODES},
            **{
                name: partial(session.toggle_overlay, name)
                for name in ("navmesh", "cover", "vision", "paths")
            },
            "frame": session.frame_selection,
            "next_bot": session.select_next_bot,
            "cut": partial(_flip, session.viewpoint, "is_cutting"),
            "cut_up": partial(self._shift_cut, _CUT_STEP),
            "cut_down": partial(self._shift_cut, -_CUT_STEP),
            "threat": self._drop_threat,
            "hover": self._next_hover,
            "next_overlay": self._next_overlay,
            "pause": session.toggle_pause,
            "step": partial(session.step, 1),
            "step_back": partial(session.step, -1),
            "skip": partial(self._skip, _SKIP),
            "skip_back": partial(self._skip, -_SKIP),
            "faster": partial(playback.shift_speed, 1),
            "slower": partial(playback.shift_speed, -1),
            "take_over": session.toggle_playing,
            "save_start": session.save_start,
            "help": partial(_flip, session, "shows_help"),
            "panels": partial(_flip, session, "shows_panels"),
            "release": self._release,
        }

    def _shift_cut(self, metres: float) -> None:
        viewpoint = self._session.viewpoint
        viewpoint.cut_height += metres * viewpoint.is_cutting
        viewpoint.is_cutting = True

    def _drop_threat(self) -> None:
        session, spot = self._session, self.spot_under_mouse()
        lifted = spot is None or (session.threat and math.dist(session.threat, spot.point) < 1)
        session.threat = None if lifted or spot is None else spot.point
        session.is_placing_threat = False

    def _next_hover(self) -> None:
        kinds = [None, *HOVERS]
        self._session.hover = kinds[(kinds.index(self._session.hover) + 1) % len(kinds)]

    def _next_overlay(self) -> None:
        session = self._session
        entries = overlay_entries(session.layers, has_playtest=session.has_playtest)
        names = [entry.name for entry in entries if not entry.needs_bot]
        last = max((number for number, name in enumerate(names) if name in session.overlays), default=-1)
        session.overlays = (session.overlays - set(names)) | set(names[last + 1 : last + 2])

    def _skip(self, seconds: float) -> None:
        self._session.seek(self._session.timeline.tick + round(seconds * self._session.timeline.tick_rate))

    def _release(self) -> None:
        session = self._session
        if session.shows_help:
            session.shows_help = False
        elif session.has_mouse:
            session.has_mouse = False
            session.playback.paused |= session.is_playing
        elif session.notices.error:
            session.notices.error = ""
        elif session.threat:
            session.threat = None
        else:
            session.select(None)


def _flip(owner: object, flag: str) -> None:
    setattr(owner, flag, not getattr(owner, flag))
