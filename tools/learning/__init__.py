"""Environments for training policies, and datasets for cloning. Only the environments need PettingZoo."""

from typing import TYPE_CHECKING, Any

from defilade.systems.policies import OBSERVATION_VERSION, Policy, columns, named_fields
from defilade.systems.policies.layout import CONTROLS, PLACES, TACTICAL_SHAPE, THROWS, Stance
from defilade.systems.policies.model import INSTALL
from defilade.tools.learning.dataset import read_dataset
from defilade.tools.learning.rewards import DEFAULT_REWARDS, Transition

if TYPE_CHECKING:
    from defilade.tools.learning.environments import gym_env, parallel_env

__all__ = [
    "CONTROLS",
    "DEFAULT_REWARDS",
    "OBSERVATION_VERSION",
    "PLACES",
    "TACTICAL_SHAPE",
    "THROWS",
    "Policy",
    "Stance",
    "Transition",
    "columns",
    "gym_env",
    "named_fields",
    "parallel_env",
    "read_dataset",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from defilade.tools.learning import environments
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{name} needs {error.name}. {INSTALL}", name=error.name) from error
    return getattr(environments, name)
