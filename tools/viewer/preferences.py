"""The viewer's actions, their keys, and the file in which a user's own choices are kept."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically
from defilade.engine.input_map import InputMap

__all__ = ["ACTIONS", "InputAction", "Preferences", "key_label", "preferences_path"]

FORMAT = 1
SENSITIVITIES = (0.02, 0.6)  # degrees a pixel


@dataclass(frozen=True, slots=True)
class InputAction:
    group: str
    title: str
    keys: tuple[str, ...]


def _group(group: str, **actions: tuple[str, ...]) -> dict[str, InputAction]:
    return {name: InputAction(group, title, tuple(keys)) for name, (title, *keys) in actions.items()}


# In the first person, a "Play" action wins its key from a "Look" or "Time" action, so they may share one.
ACTIONS = {
    **_group(
        "Move",
        forward=("Forward", "w", "arrow_up"),
        back=("Back", "s", "arrow_down"),
        left=("Left", "a"),
        right=("Right", "d"),
        hurry=("Fly faster, or walk softly", "shift"),
    ),
    **_group(
        "Look",
        up=("Rise", "e"),
        down=("Sink", "q"),
        orbit=("Orbit camera", "1"),
        fly=("Fly camera", "2"),
        top=("Top-down map", "3"),
        follow=("Follow a bot", "4"),
        eyes=("Through its eyes", "5"),
        walk=("Walk the level", "6"),
        frame=("Frame the selection or level", "f"),
        next_bot=("Select the next bot", "tab"),
        cut=("Cut-away on or off", "x"),
        cut_up=("Raise the cut", "page_up"),
        cut_down=("Lower the cut", "page_down"),
        threat=("Drop or lift a threat", "t"),
        hover=("Next kind of ground hover", "g"),
        navmesh=("Navmesh overlay", "n"),
        cover=("Cover overlay", "k"),
        vision=("Vision overlay", "v"),
        paths=("Paths overlay", "l"),
        next_overlay=("Each overlay in turn", "o"),
    ),
    **_group(
        "Time",
        pause=("Pause or play", "p", "space"),
        step=("One tick on", ".", "arrow_right"),
        step_back=("One tick back", ",", "arrow_left"),
        skip=("Five seconds on", "]"),
        skip_back=("Five seconds back", "["),
        faster=("Faster", "=", "+"),
        slower=("Slower", "-"),
        take_over=("Play as the selected bot", "enter"),
    ),
    **_group(
        "Play",
        fire=("Fire", "mouse1"),
        jump=("Jump", "space"),
        crouch=("Crouch", "c", "control"),
        reload=("Reload", "r"),
        next_weapon=("Next weapon", "q"),
        throw=("Throw a grenade", "g"),
        next_throwable=("Next kind of grenade", "4"),
        use=("Use; plant or defuse (hold)", "e"),
        drop=("Drop the bomb", "z"),
    ),
    **_group(
        "Window",
        help=("This help", "h", "f1"),
        panels=("Panels on or off", "f2"),
        save_start=("Save this moment as a start", "f5"),
        picture=("Save a picture", "f12"),
        release=("Free the mouse, or deselect", "escape"),
    ),
}

_LABELS = {
    "mouse1": "Left click",
    "mouse2": "Middle click",
    "mouse3": "Right click",
    "escape": "Esc",
    ".": "Period",
    ",": "Comma",
    "-": "Minus",
    "=": "Equals",
    "+": "Plus",
}


def key_label(key: str) -> str:
    return _LABELS.get(key, key.removeprefix("arrow_").replace("_", " ").capitalize())


def preferences_path() -> Path:
    return Path(os.environ.get("DEFILADE_CONFIG") or platformdirs.user_config_dir("defilade")) / "viewer.json"


def _default_keys() -> InputMap:
    return InputMap({name: action.keys for name, action in ACTIONS.items()})


@dataclass(slots=True)
class Preferences:
    keys: InputMap = field(default_factory=_default_keys)
    sensitivity: float = 0.14  # degrees a pixel
    invert_mouse: bool = False

    @classmethod
    def load(cls, path: Path) -> "Preferences":
        preferences = cls()
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError(f"it has format {saved['format']}, and this version reads {FORMAT}")
            for action, keys in saved.get("keys", {}).items():
                if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
                    raise ValueError(f'"{action}" needs a list of key names')
                preferences.keys.rebind(action, *keys)
            least, most = SENSITIVITIES
            preferences.sensitivity = max(
                least, min(float(saved.get("sensitivity", preferences.sensitivity)), most)
            )
            preferences.invert_mouse = bool(saved.get("invert_mouse"))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError, AttributeError, InputError) as error:
            raise InputError(f"{path}: cannot be used ({error}). Mend it or delete it.") from error
        return preferences

    def save(self, path: Path) -> None:
        """Only changed keys are written, so that a later version's new defaults still arrive."""
        keys = {name: keys for name, keys in self.keys.bindings.items() if keys != ACTIONS[name].keys}
        saved = {
            "format": FORMAT,
            "keys": keys,
            "sensitivity": self.sensitivity,
            "invert_mouse": self.invert_mouse,
        }
        write_atomically(path, json.dumps(saved, indent=2) + "\n")

    def bind(self, action: str, key: str) -> list[str]:
        """Give `key` to `action`. Returns the actions that lost it because they would clash."""
        rivals = [other for other in self.keys.actions_of(key) if other != action and _clash(action, other)]
        for rival in rivals:
            self.keys.rebind(rival, *(kept for kept in self.keys.bindings[rival] if kept != key))
        self.keys.rebind(action, key)
        return rivals

    def reset_keys(self) -> None:
        self.keys.bindings = _default_keys().bindings

    def label(self, action: str) -> str:
        keys = self.keys.bindings[action]
        return key_label(keys[0]) if keys else "no key"


def _clash(one: str, other: str) -> bool:
    return {ACTIONS[one].group, ACTIONS[other].group} not in ({"Play", "Look"}, {"Play", "Time"})
