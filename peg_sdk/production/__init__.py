"""Filling pallets."""
