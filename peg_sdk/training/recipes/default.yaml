# What made the shipped policy. `peg-skill plugins NAME` lists each plugin's options and defaults.
format: 1
augmentation: {type: srm}
pretrainer: {type: autoencoder}
environment: {type: mujoco}
trainer: {type: ddpg_her}
