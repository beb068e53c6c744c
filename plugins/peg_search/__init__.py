"""Searches that find the hole from its rim."""
