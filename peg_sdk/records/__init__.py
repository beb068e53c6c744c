"""The stored formats."""

from peg_sdk.records.dataset import Dataset, DatasetWriter
from peg_sdk.records.sample import Sample, encode_image
from peg_sdk.records.shard import pack_shard
from peg_sdk.records.weights import Weights, load_weights, save_weights

__all__ = [
    "Dataset",
    "DatasetWriter",
    "Sample",
    "Weights",
    "encode_image",
    "load_weights",
    "pack_shard",
    "save_weights",
]
