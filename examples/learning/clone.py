"""Clone whoever is in some datasets, with plain PyTorch.

defilade dataset courtyard --matches 6 --out courtyard.npz
python examples/learning/clone.py courtyard.npz --out clone
defilade view foundry --set red.brain=clone.onnx
"""

import argparse

import numpy as np
import torch
from network import Network, export, masked
from torch.nn.functional import cross_entropy

from defilade.tools.learning import read_dataset

BATCH = 256
HELD_BACK = 0.05  # of the samples, to check on


def main() -> None:
    parser = argparse.ArgumentParser(description="Clone whoever is in some datasets.")
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--out", default="clone", help="writes OUT.onnx and OUT.pt")
    parser.add_argument("--epochs", type=int, default=8)
    given = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)

    files = [read_dataset(path) for path in given.datasets]
    if any(file["kind"] != "tactical" for file in files):
        parser.error("this network chooses tactical actions, so give it datasets of those")
    observations, masks, actions = (
        torch.as_tensor(np.concatenate([file.pop(name) for file in files]))
        for name in ("observations", "action_masks", "actions")
    )
    count = round(len(actions) * (1 - HELD_BACK))
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, given.epochs * (count // BATCH + 1) + 1)

    def logits(rows: torch.Tensor | slice) -> torch.Tensor:
        return masked(network(observations[rows].float()), masks[rows])

    for epoch in range(given.epochs):
        for rows in torch.randperm(count).split(BATCH):
            optimiser.zero_grad()
            cross_entropy(logits(rows), actions[rows]).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            guesses, answers = logits(slice(count, None)), actions[count:]
            loss, same = cross_entropy(guesses, answers), (guesses.argmax(1) == answers).float().mean()
        print(f"Epoch {epoch + 1}: loss {loss:.3f}; it agrees with {same:.0%} of the samples held back")
    export(network, given.out)


if __name__ == "__main__":
    main()
