"""Registers the `ddpg_her` policy and what trains it."""

from peg_ddpg_her.options import AutoencoderOptions, DdpgOptions, PolicyOptions
from peg_sdk import Component, hookimpl


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="policy",
            name="ddpg_her",
            factory="peg_ddpg_her.policy:DdpgHerPolicy",
            summary="The learned policy, from image, position, velocity and goal.",
            options=PolicyOptions,
        ),
        Component(
            kind="trainer",
            name="autoencoder",
            factory="peg_ddpg_her.pretrainer:AutoencoderTrainer",
            summary="Pretrains the image encoder by reconstruction and forward prediction.",
            options=AutoencoderOptions,
        ),
        Component(
            kind="trainer",
            name="ddpg_her",
            factory="peg_ddpg_her.trainer:DdpgHerTrainer",
            summary="Trains the policy by DDPG with hindsight experience replay.",
            options=DdpgOptions,
        ),
    ]
