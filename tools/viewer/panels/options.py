"""Settings, monitors and keys."""

import itertools
from collections import deque
from typing import Any

import numpy as np
from imgui_bundle import imgui

from defilade.engine.settings import flattened
from defilade.systems import Settings
from defilade.tools.viewer.palette import ACCENT, FAINT, INK
from defilade.tools.viewer.panels.widgets import button, cell, edit_value, plain, table, text, tip
from defilade.tools.viewer.preferences import SCALES, SENSITIVITIES, Preferences, key_label, preferences_path
from defilade.tools.viewer.session import Session

__all__ = ["SettingsPanel", "draw_keys", "draw_monitors"]

_UNGROUPED = "match"  # the heading of the keys that have no dot


class SettingsPanel:
    """Changes are gathered, then applied together."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.changes: dict[str, Any] = {}
        self._search = ""
        self._listed: tuple[Settings | None, dict[str, dict[str, Any]]] = (None, {})

    def draw(self) -> None:
        self._draw_buttons()
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        for number, (group, values) in enumerate(self._groups().items()):
            found = {
                key: value
                for key, value in values.items()
                if self._search.lower().replace(" ", "_") in key.lower()
            }
            flags = imgui.TreeNodeFlags_.default_open.value * (number == 0 or bool(self._search))
            if found and imgui.collapsing_header(
                plain(group.title()) + "##found" * bool(self._search), flags
            ):
                with table(group, "key", "value", headed=False) as is_seen:
                    for key, value in found.items() if is_seen else ():
                        self._draw_setting(key, value)

    def _draw_buttons(self) -> None:
        session = self._session
        text("Change something, then see what would have happened.", FAINT, wrap=True)
        with session.notices.refusals():
            if button(
                "Play on from here", "Forgets what follows this moment", lit=bool(self.changes), name="apply"
            ):
                session.branch(self.changes)
                self.changes, session.playback.paused = {}, False
        imgui.same_line()
        with session.notices.refusals():
            if button("Start again", "A new match: needed for another mode, seed or number of bots"):
                session.restart(self.changes)
                self.changes, session.playback.paused = {}, False
        imgui.same_line()
        if button("Discard", "Forget the changes below"):
            self.changes = {}

    def _draw_setting(self, key: str, current: Any) -> None:
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        text(
            _split(key)[1].replace("_", " "),
            ACCENT if key in self.changes else FAINT,
        )
        tip(f"--set {key}=…")
        imgui.table_next_column()
        value = self.changes.get(key, current)
        if choices := self._choices(key, value):
            imgui.set_next_item_width(-1)
            picked, number = imgui.combo(
                f"##{key}", choices.index(value), [str(choice) for choice in choices]
            )
            new = choices[number] if picked else None
        else:
            new = edit_value(
                key,
                ", ".join(map(str, value)) if isinstance(value, tuple) else "" if value is None else value,
            )
        if new is not None:
            self.changes[key] = new

    def _choices(self, key: str, value: Any) -> list[Any]:
        known: dict[str, list[Any]] = {
            "difficulty": list(self._session.settings.difficulties),
            "brain": ["tree", "fsm"],
            "mode": ["deathmatch", "assault", "retake", "bomb", "mission"],
            "rules": ["arcade", "competitive"],
            "spawn": ["bases", "scattered"],
        }
        group, name = _split(key)
        choices = known.get(name, []) if group in (*self._session.settings.team_names, _UNGROUPED) else []
        return list(dict.fromkeys([*choices, value])) if choices else []

    def _groups(self) -> dict[str, dict[str, Any]]:
        settings = self._session.settings
        if self._listed[0] is not settings:
            groups: dict[str, dict[str, Any]] = {name: {} for name in (*settings.team_names, _UNGROUPED)}
            for key, value in flattened(settings):
                groups.setdefault(_split(key)[0], {})[key] = value
            self._listed = settings, groups
        return self._listed[1]


def _split(key: str) -> tuple[str, str]:
    """A setting's heading, and its name under that. Every team has a heading of its own."""
    group, _, name = key.removeprefix("teams.").partition(".")
    return (group, name) if name else (_UNGROUPED, key)


def draw_monitors(session: Session) -> None:
    monitors = session.playback.monitors
    frame = _mean(monitors.simulating) + _mean(monitors.drawing)
    text(f"{frame:.1f} ms a frame, which allows {1000 / max(frame, 1e-3):.0f} a second")
    for title, unit, series in (
        ("Simulation", "ms a frame", monitors.simulating),
        ("Drawing", "ms a frame", monitors.drawing),
        ("Rays", "a tick", monitors.rays),
        ("Paths", "a tick", monitors.paths),
    ):
        text(f"{title}: {_mean(series):.1f} {unit}, at most {max(series, default=0):.0f}", FAINT)
        imgui.plot_histogram(
            f"##{title}", np.array(series or [0], np.float32), scale_min=0, graph_size=imgui.ImVec2(-1, 32)
        )
    total = sum(monitors.systems.values())
    imgui.separator_text(f"By system: {total:.2f} ms a tick")
    with table("systems", "system", "time", headed=False) as is_seen:
        for name, time in sorted(monitors.systems.items(), key=lambda item: -item[1]) if is_seen else ():
            cell(name.replace("_", " "))
            imgui.table_next_column()
            imgui.progress_bar(time / max(total, 1e-9), imgui.ImVec2(-1, 15), f"{time:.3f}")


def draw_keys(session: Session) -> None:
    preferences = session.preferences
    imgui.set_next_item_width(150)
    _, preferences.sensitivity = imgui.slider_float(
        "Mouse speed", preferences.sensitivity, *SENSITIVITIES, "%.2f"
    )
    changed = imgui.is_item_deactivated_after_edit()
    imgui.set_next_item_width(imgui.get_item_rect_size().x - imgui.calc_text_size("Mouse speed ").x)
    _, preferences.volume = imgui.slider_float("Volume", preferences.volume, 0, 1, "%.2f")
    changed |= imgui.is_item_deactivated_after_edit()
    changed |= _choose_scale(preferences)
    flipped, preferences.invert_mouse = imgui.checkbox("Invert up and down", preferences.invert_mouse)
    imgui.same_line()
    if was_reset := button("Default keys"):
        preferences.reset_keys()
    if changed or flipped or was_reset:
        with session.notices.refusals():
            preferences.save(preferences_path())
    actions = preferences.actions
    for group, names in itertools.groupby(actions, lambda name: actions[name].group):
        imgui.separator_text(group)
        with table(group, "action", "keys", stretch=0, headed=False) as is_seen:
            for name in names if is_seen else ():
                cell(actions[name].title, INK)
                imgui.table_next_column()
                keys = " or ".join(map(key_label, preferences.keys.bindings[name])) or "no key"
                waiting = session.rebinding == name
                if button(
                    "Press a key" if waiting else keys,
                    "Click, then press the new key",
                    lit=waiting,
                    name=f"bind {name}",
                ):
                    session.rebinding = name


def _choose_scale(preferences: Preferences) -> bool:
    titles = {0.0: "As the display"} | {
        scale: f"{scale:.0%}" for scale in sorted({*SCALES, preferences.scale} - {0})
    }
    imgui.set_next_item_width(150)
    changed, chosen = imgui.combo(
        "Scale", list(titles).index(preferences.scale), list(titles.values()), len(titles)
    )
    preferences.scale = list(titles)[chosen]
    return changed


def _mean(series: deque[float]) -> float:
    return sum(series) / max(len(series), 1)
