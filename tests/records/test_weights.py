import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from peg_sdk import InputError
from peg_sdk.records import Weights, load_weights, save_weights

SAMPLE = Path(__file__).parent / "samples" / "weights-v1.safetensors"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "weights.safetensors"


def test_a_version_1_file_still_opens():
    weights = load_weights(SAMPLE, "sample")
    assert weights.arrays["layer"].tolist() == [[1, 2], [3, 4]]
    assert (weights.spec, weights.recipe) == ({"inputs": 2}, {"format": 1})
    assert (weights.seed, weights.command) == (7, "peg-skill train")


def test_transposed_and_scalar_arrays_come_back_as_they_were(path):
    arrays = {"transposed": np.arange(6.0).reshape(2, 3).T, "scalar": np.array(3)}
    save_weights(path, Weights(kind="sample", arrays=arrays))
    for name, array in load_weights(path, "sample").arrays.items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)


def test_a_file_cut_short_anywhere_is_refused(path):
    whole = SAMPLE.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="not a whole safetensors file"):
            load_weights(path, "sample")


def test_a_flipped_bit_is_refused(path):
    damaged = bytearray(SAMPLE.read_bytes())
    damaged[-2] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(InputError, match="checksum is wrong"):
        load_weights(path, "sample")


def test_a_pickle_is_refused_and_never_run(path, tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path.write_bytes(pickle.dumps(MakesAFile()))
    with pytest.raises(InputError, match=r"Pickled checkpoints .* are never opened"):
        load_weights(path, "sample")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        (None, "no peg-sdk header"),
        ({"peg_sdk": "{"}, "no peg-sdk header"),
        ({"peg_sdk": json.dumps({"format": 2})}, "format 2 .* upgrade peg-sdk"),
    ],
)
def test_foreign_and_newer_files_are_refused(path, metadata, message):
    safetensors.numpy.save_file({"layer": np.ones(2)}, path, metadata)
    with pytest.raises(InputError, match=message):
        load_weights(path, "sample")


def test_missing_mismatched_and_diverged_weights_are_refused(path):
    with pytest.raises(InputError, match="no weights file"):
        load_weights(path, "sample")
    with pytest.raises(InputError, match="holds sample weights, and seam weights are needed"):
        load_weights(SAMPLE, "seam")
    with pytest.raises(InputError, match=r"layer is \(2, 2\) and should be \(3, 2\)"):
        load_weights(SAMPLE, "sample").require_shapes({"layer": (3, 2)})
    save_weights(path, Weights(kind="sample", arrays={"layer": np.array([np.nan])}))
    with pytest.raises(InputError, match="NaN or infinity in layer"):
        load_weights(path, "sample")
