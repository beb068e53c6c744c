format: 1
augmentation: {type: srm, probability: 0.25}
pretrainer: {type: autoencoder, passes: 2}
environment: {type: mujoco, tolerance_mm: 2}
trainer: {type: ddpg_her, modality: full, encoder: fine_tuned, actor_rate: 3e-4}
checkpoint_interval_s: 30
