"""The stored formats."""

from peg_sdk.records.weights import Weights, load_weights, save_weights

__all__ = [
    "Weights",
    "load_weights",
    "save_weights",
]
