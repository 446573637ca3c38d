"""Named actions and the keys bound to them, so that no code asks for a key."""

from collections.abc import Iterable, Mapping

from panda3d.core import ButtonHandle, ButtonRegistry

from defilade.engine.errors import InputError, suggestion


def key_named(key: str, subject: str) -> str:
    """The name under which a window reports that key or button."""
    name = str(key).strip().lower().replace(" ", "_")
    if ButtonRegistry.ptr().find_button(name) == ButtonHandle.none():
        raise InputError(
            f'{subject} cannot be "{key}". Use a letter, a digit, or a name such as "f3", "tab" or "mouse2".'
        )
    return name


class InputMap:
    def __init__(self, bindings: Mapping[str, Iterable[str]] | None = None) -> None:
        self.bindings = {
            action: (keys,) if isinstance(keys, str) else tuple(keys)
            for action, keys in (bindings or {}).items()
        }
        self._held: set[str] = set()
        self._struck: set[str] = set()

    def add_action(self, action: str, *keys: str) -> None:
        self.bindings[action] = keys

    def rebind(self, action: str, *keys: str) -> None:
        self._keys(action)
        self.bindings[action] = keys

    def actions_of(self, key: str) -> list[str]:
        return [action for action, keys in self.bindings.items() if key in keys]

    def press(self, key: str) -> None:
        if key not in self._held:
            self._struck.add(key)
        self._held.add(key)

    def release(self, key: str) -> None:
        self._held.discard(key)

    def release_all(self) -> None:
        self._held.clear()

    def flush(self) -> None:
        """Call once the presses so far have been acted on."""
        self._struck.clear()

    def is_pressed(self, action: str) -> bool:
        """Held now, or tapped since the last flush: a click between two ticks is not lost."""
        return any(key in self._held or key in self._struck for key in self._keys(action))

    def is_just_pressed(self, action: str) -> bool:
        return not self._struck.isdisjoint(self._keys(action))

    def axis(self, negative: str, positive: str) -> float:
        return float(self.is_pressed(positive)) - float(self.is_pressed(negative))

    def _keys(self, action: str) -> tuple[str, ...]:
        if action not in self.bindings:
            raise InputError(f'There is no action "{action}".{suggestion(action, self.bindings)}')
        return self.bindings[action]
