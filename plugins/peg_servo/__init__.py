"""The scripted policy, the baseline for learned ones."""
