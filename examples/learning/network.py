"""A small network that scores each candidate place with the same weights, and how to export it."""

import warnings
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from defilade.tools.learning import OBSERVATION_VERSION, PLACES, TACTICAL_SHAPE, columns

# It is not told which way it faces or moves. In a dataset those follow from the teacher's last choice, so a
# clone would learn to carry on as it is, and not why the teacher chose so.
UNUSED = ("ahead", "left", "speed_ahead", "speed_left", "pitch", "elevation", "crouched", "airborne")
GROUPS = ("self", "tactics", "teammates", "enemies", "dangers", "order", "objective", "round")
CONTEXT = np.concatenate([columns(group, without=UNUSED).ravel() for group in GROUPS])
PLACE = columns("places", without=UNUSED)
# The first places each have a meaning of their own. The rest are cover spots, and then steps.
SPOT, STEP = PLACES.index("cover 1"), PLACES.index("ahead")
KINDS = [min(slot, SPOT) + (slot >= STEP) for slot in range(len(PLACES))]
WIDE, NARROW = 96, 32


def layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*[part for pair in pairwise(sizes) for part in (nn.Linear(*pair), nn.ReLU())][:-1])


class Network(nn.Module):
    """From observations to a logit for each tactical action."""

    def __init__(self) -> None:
        super().__init__()
        _, stances, throws = TACTICAL_SHAPE
        self.register_buffer("context_columns", torch.as_tensor(CONTEXT))
        self.register_buffer("place_columns", torch.as_tensor(PLACE))
        self.register_buffer("kinds", torch.as_tensor(KINDS))
        self.context = layers(len(CONTEXT), WIDE, WIDE)
        self.wishes = nn.Linear(WIDE, (max(KINDS) + 1) * NARROW)  # what it wants of each kind of place
        self.place = nn.Linear(PLACE.shape[1], NARROW)
        self.stances = layers(NARROW, NARROW, stances)
        self.throws = nn.Linear(WIDE, throws)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        context = self.context(observations[:, self.context_columns]).relu()
        wishes = self.wishes(context).unflatten(1, (-1, NARROW))[:, self.kinds]
        moves = self.stances((self.place(observations[:, self.place_columns]) + wishes).relu())
        return (moves[..., None] + self.throws(context)[:, None, None]).flatten(1)


def masked(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    return logits.masked_fill(masks == 0, -1e9)


def export(network: Network, name: str) -> None:
    """Write NAME.pt, to train on from, and NAME.onnx, to play."""
    torch.save(network.state_dict(), f"{name}.pt")
    given = f"observation_v{OBSERVATION_VERSION}"
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
            (torch.zeros(2, PLACE.max() + 1),),
            f"{name}.onnx",
            input_names=[given],
            output_names=["logits"],
            dynamic_axes={given: {0: "bots"}, "logits": {0: "bots"}},
            opset_version=17,
            dynamo=False,
        )
