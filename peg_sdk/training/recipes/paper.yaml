# The published values, to the letter. This recipe does not reach a millimetre; `default` does.
format: 1
augmentation: {type: srm, probability: 0.5, radii: independent}
pretrainer: {type: autoencoder, alpha: 0.3}
environment:
  type: mujoco
  tolerance_mm: 20
  action_noise_mm: 10
  relative_action_noise: 0
  joint_noise_deg: 2.865
  near_start_share: 0
trainer:
  type: ddpg_her
  scaling: raw
  random_steps: 500
  batch_size: 64
  buffer_size: 30000
  actor_rate: 1e-4
  critic_rate: 1e-4
  anneal: false
  discount: 0.99
  soft_update: 0.05
  relabel: 0.8
  exploration: 0.2
  action_penalty: 0
