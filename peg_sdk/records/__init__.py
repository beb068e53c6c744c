"""The stored formats: run logs and their reports, datasets and weights."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from peg_sdk.records.dataset import Dataset as Dataset
    from peg_sdk.records.dataset import DatasetWriter as DatasetWriter
    from peg_sdk.records.log.reader import RecordedCall as RecordedCall
    from peg_sdk.records.log.reader import RunLog as RunLog
    from peg_sdk.records.log.recorder import Recorder as Recorder
    from peg_sdk.records.report.page import write_report as write_report
    from peg_sdk.records.sample import Sample as Sample
    from peg_sdk.records.sample import encode_image as encode_image
    from peg_sdk.records.shard import pack_shard as pack_shard
    from peg_sdk.records.weights import Weights as Weights
    from peg_sdk.records.weights import load_weights as load_weights
    from peg_sdk.records.weights import save_weights as save_weights

_MODULE_OF = {
    "Dataset": "dataset",
    "DatasetWriter": "dataset",
    "RecordedCall": "log.reader",
    "Recorder": "log.recorder",
    "RunLog": "log.reader",
    "Sample": "sample",
    "Weights": "weights",
    "encode_image": "sample",
    "load_weights": "weights",
    "pack_shard": "shard",
    "save_weights": "weights",
    "write_report": "report.page",
}
"""Each is imported on first use: loading weights should not load OpenCV and Matplotlib."""

if not TYPE_CHECKING:
    __all__ = list(_MODULE_OF)

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
