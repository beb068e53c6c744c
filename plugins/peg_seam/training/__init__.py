"""Training of the network that marks peg and opening."""
