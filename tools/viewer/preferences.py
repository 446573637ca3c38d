"""The viewer's actions, their keys, and the file in which a user's own choices are kept."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically
from defilade.engine.input_map import InputMap
from defilade.systems.world.actions import GameAction

__all__ = ["ACTIONS", "GAME", "InputAction", "Preferences", "key_label", "preferences_path"]

FORMAT = 1
GAME = "Game"  # the group of a match's own actions, each of which goes by "Game/NAME" here
WEAPON_ACTIONS = ("weapon_1", "weapon_2", "weapon_3")
SCALES = (0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)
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
        sights=("Aim down the sights (hold)", "mouse3"),
        jump=("Jump", "space"),
        crouch=("Crouch", "c", "control"),
        reload=("Reload", "r"),
        next_weapon=("Next weapon", "q", "wheel_down"),
        previous_weapon=("Previous weapon", "wheel_up"),
        weapon_1=("First weapon", "1"),
        weapon_2=("Second weapon", "2"),
        weapon_3=("Third weapon", "3"),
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


def _default_keys(actions: Mapping[str, InputAction] = ACTIONS) -> InputMap:
    return InputMap({name: action.keys for name, action in actions.items()})


@dataclass(slots=True)
class Preferences:
    keys: InputMap = field(default_factory=_default_keys)
    sensitivity: float = 0.14  # degrees a pixel
    invert_mouse: bool = False
    volume: float = 0.7  # from 0, silent, to 1
    actions: dict[str, InputAction] = field(default_factory=ACTIONS.copy)  # with those of the match on show
    game_keys: dict[str, tuple[str, ...]] = field(default_factory=dict)  # chosen for any match's own actions
    scale: float = 0.0  # of the HUD and the panels; 0 follows the display

    @classmethod
    def load(cls, path: Path) -> "Preferences":
        preferences = cls()
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError(f"it has format {saved['format']}, and this version reads {FORMAT}")
            for action, keys in _key_lists(saved.get("keys", {})).items():
                preferences.keys.rebind(action, *keys)
            preferences.game_keys = _key_lists(saved.get("game_keys", {}))
            least, most = SENSITIVITIES
            preferences.sensitivity = max(
                least, min(float(saved.get("sensitivity", preferences.sensitivity)), most)
            )
            preferences.volume = max(0.0, min(float(saved.get("volume", preferences.volume)), 1.0))
            scale = float(saved.get("scale", 0))
            preferences.scale = scale and max(SCALES[0], min(scale, SCALES[-1]))
            preferences.invert_mouse = bool(saved.get("invert_mouse"))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError, AttributeError, InputError) as error:
            raise InputError(f"{path}: cannot be used ({error}). Mend it or delete it.") from error
        return preferences

    def save(self, path: Path) -> None:
        """Only changed keys are written, so that a later version's new defaults still arrive."""
        bound = self.keys.bindings
        keys = {name: bound[name] for name, action in ACTIONS.items() if bound[name] != action.keys}
        saved = {
            "format": FORMAT,
            "keys": keys,
            **({"game_keys": self.game_keys} if self.game_keys else {}),
            "sensitivity": self.sensitivity,
            "invert_mouse": self.invert_mouse,
            "volume": self.volume,
            "scale": self.scale,
        }
        write_atomically(path, json.dumps(saved, indent=2) + "\n")

    def adopt(self, actions: Mapping[str, GameAction]) -> list[tuple[str, str]]:
        """Take a match's own actions, in place of the last one's. Returns new pairs that share a key."""
        wanted = {f"{GAME}/{name}": InputAction(GAME, a.title, a.keys) for name, a in actions.items()}
        wanted |= ACTIONS
        if wanted == self.actions:
            return []
        self.actions, self.keys.bindings = wanted, {name: self.keys.bindings[name] for name in ACTIONS}
        clashes = []
        for name, action in actions.items():
            keys = self.game_keys.get(name, action.keys)
            self.keys.add_action(own := f"{GAME}/{name}", *keys)
            clashes += [(own, rival) for key in keys for rival in self._rivals(own, key)]
        return clashes

    def bind(self, action: str, key: str) -> list[str]:
        """Give `key` to `action`. Returns the actions that lost it because they would clash."""
        rivals = self._rivals(action, key)
        for rival in rivals:
            self.keys.rebind(rival, *(kept for kept in self.keys.bindings[rival] if kept != key))
        self.keys.rebind(action, key)
        for changed in (action, *rivals):
            if changed not in ACTIONS:
                self.game_keys[changed.removeprefix(f"{GAME}/")] = self.keys.bindings[changed]
        return rivals

    def reset_keys(self) -> None:
        self.keys.bindings, self.game_keys = _default_keys(self.actions).bindings, {}

    def label(self, action: str) -> str:
        keys = self.keys.bindings[action]
        return key_label(keys[0]) if keys else "no key"

    def game_label(self, action: str, recorded: str = "") -> str:
        """The key of a match's own action, or else of the viewer's, or else the `recorded` one."""
        known = (name for name in (f"{GAME}/{action}", action) if name in self.actions)
        return next(map(self.label, known), key_label(recorded or action))

    def is_for_playing(self, action: str) -> bool:
        return self.actions[action].group in ("Play", GAME)

    def _rivals(self, action: str, key: str) -> list[str]:
        def may_share(one: str, other: str) -> bool:
            return self.is_for_playing(one) and self.actions[other].group in ("Look", "Time")

        others = (other for other in self.keys.actions_of(key) if other != action)
        return [other for other in others if not (may_share(action, other) or may_share(other, action))]


def _key_lists(saved: Mapping[str, object]) -> dict[str, tuple[str, ...]]:
    lists = {}
    for action, keys in saved.items():
        if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
            raise ValueError(f'"{action}" needs a list of key names')
        lists[action] = tuple(keys)
    return lists
