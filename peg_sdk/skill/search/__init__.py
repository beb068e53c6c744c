"""Finding the hole from its rim."""
