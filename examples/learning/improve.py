"""Improve a clone by playing the built-in bots and itself, with Stable-Baselines3's PPO.

python examples/learning/improve.py clone.pt courtyard building three-lanes --out improved
defilade view foundry --set red.brain=improved.onnx --set blue.brain=clone.onnx
"""

import argparse
import time
from functools import partial

import torch
from network import CONTEXT, PLACE, Network, export, layers, masked
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import MultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from supersuit import pettingzoo_env_to_vec_env_v1
from supersuit.vector import ConcatVecEnv, MakeCPUAsyncConstructor
from supersuit.vector.sb3_vector_wrapper import SB3VecEnvWrapper
from torch import nn

from defilade.tools.learning import parallel_env

REWARDS = {
    "kill": 0.6,
    "death": -0.8,
    "damage_dealt": 0.6,
    "damage_taken": -0.3,
    "team_score": 0.25,
    "win": 0,
}
WARM_UP = 0.06  # of the steps, in which only the critic learns; a blind one would undo the cloning
LEARNING_RATE = 4e-4
CRITIC_WIDTH = 96


class AsItIs(BaseFeaturesExtractor):
    def __init__(self, space) -> None:
        super().__init__(space, features_dim=1)

    def forward(self, observation):
        return observation


class ActorAndCritic(nn.Module):
    latent_dim_pi, latent_dim_vf = 1, CRITIC_WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.actor, self.columns = Network(), [*CONTEXT, *PLACE[0]]
        self.critic = layers(len(self.columns), CRITIC_WIDTH, CRITIC_WIDTH).append(nn.ReLU())

    def forward(self, seen):
        return self.forward_actor(seen), self.forward_critic(seen)

    def forward_actor(self, seen):
        return masked(self.actor(seen["observation"]), seen["action_mask"])

    def forward_critic(self, seen):
        return self.critic(seen["observation"][:, self.columns])


class ClonesPolicy(MultiInputActorCriticPolicy):
    """The clone's network gives the logits, in place of Stable-Baselines3's own layers."""

    def __init__(self, *arguments, **options) -> None:
        super().__init__(*arguments, features_extractor_class=AsItIs, ortho_init=False, **options)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = ActorAndCritic()


class Progress(BaseCallback):
    """Ends the warm-up, reports, and exports the policy as it goes."""

    def __init__(self, steps: int, out: str) -> None:
        super().__init__()
        self.steps, self.out, self.rewards, self.began = steps, out, [], time.monotonic()

    def _on_step(self) -> bool:
        self.rewards.append(self.locals["rewards"].mean())
        return True

    def _on_rollout_end(self) -> None:
        actor = self.model.policy.mlp_extractor.actor
        actor.requires_grad_(self.num_timesteps > WARM_UP * self.steps)
        if len(self.rewards) >= 5 * self.model.n_steps:
            reward, minutes = sum(self.rewards) / len(self.rewards), (time.monotonic() - self.began) / 60
            print(f"{self.num_timesteps:,} steps in {minutes:.1f} min: {reward:+.4f} a step", flush=True)
            export(actor, self.out)
            self.rewards = []


def environments(level: str, number: int) -> ConcatVecEnv:
    """In one it plays the built-in bots. In the other it plays itself, which gives twice the samples."""

    def make(learners: str, seed: int):
        return pettingzoo_env_to_vec_env_v1(parallel_env(level, {"seed": seed}, learners, rewards=REWARDS))

    team = ("red", "blue")[number % 2]
    return ConcatVecEnv([partial(make, team, 1000 + number), partial(make, "all", 2000 + number)])


def main() -> None:
    parser = argparse.ArgumentParser(description="Improve a clone by PPO.")
    parser.add_argument("clone", help="the .pt file that clone.py wrote")
    parser.add_argument("levels", nargs="+")
    parser.add_argument("--out", default="improved", help="writes OUT.onnx and OUT.pt, and again as it goes")
    parser.add_argument("--steps", type=int, default=1_000_000, help="of all the learners together")
    parser.add_argument("--cores", type=int, default=2, help="processes for the environments")
    given = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)

    makers = [partial(environments, level, number) for number, level in enumerate(given.levels)]
    first = makers[0]()
    together = MakeCPUAsyncConstructor(given.cores)(makers, first.observation_space, first.action_space)
    steps_each = min(256, max(given.steps // together.num_envs // 2, 2))
    model = PPO(
        ClonesPolicy,
        SB3VecEnvWrapper(together),
        learning_rate=lambda left: LEARNING_RATE * (0.1 + 0.9 * max(left, 0)),
        n_steps=steps_each,
        batch_size=steps_each * together.num_envs // 10,
        n_epochs=3,
        gamma=0.97,
        gae_lambda=0.85,
        ent_coef=0.003,
        target_kl=0.03,
        device="cpu",
    )
    actor = model.policy.mlp_extractor.actor
    actor.load_state_dict(torch.load(given.clone))
    model.learn(given.steps, Progress(given.steps, given.out))
    export(actor, given.out)
    together.close()


if __name__ == "__main__":
    main()
