"""Run logs, in MCAP."""
