"""What the skill works out from its readings, one estimator to a file."""
