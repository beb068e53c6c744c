"""The paper's multimodal policy: an autoencoder's latents, DDPG and hindsight relabelling."""
