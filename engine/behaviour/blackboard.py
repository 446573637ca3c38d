"""A blackboard whose keys carry their types, so that mypy checks each read and write."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from defilade.engine.plain_data import saved_as

T = TypeVar("T")

BUILT_IN = "@"  # begins the name of each of Defilade's own keys, so that none is also a user's


@dataclass(frozen=True)
class Key(Generic[T]):
    """Two keys of one name are the same entry."""

    name: str
    default: T  # shared by every blackboard, so keep it immutable


@saved_as("Blackboard")
@dataclass(slots=True)
class Blackboard:
    values: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, key: Key[T]) -> T:
        return self.values.get(key.name, key.default)  # type: ignore[no-any-return]

    def __setitem__(self, key: Key[T], value: T) -> None:
        self.values[key.name] = value

    def __delitem__(self, key: Key[Any]) -> None:
        self.values.pop(key.name, None)

    def __contains__(self, key: Key[Any]) -> bool:
        return key.name in self.values
