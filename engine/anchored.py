"""Marks a node that nothing would follow if it were changed."""

from dataclasses import dataclass

from defilade.engine.errors import InputError
from defilade.engine.plain_data import saved_as


@saved_as("Anchored")
@dataclass(frozen=True, slots=True)
class Anchored:
    """The scene tree refuses to move, hide, reparent or free its node by itself."""

    cause: str
    cure: str
    whole: str = ""  # the name of the node above that it is a piece of, if it is one

    def refusal(self, subject: str, change: str) -> InputError:
        return InputError(f"{subject} {self.cause}, so it cannot be {change}. {self.cure}.")
