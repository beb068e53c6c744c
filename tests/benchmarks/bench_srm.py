"""SRM against the textbook full-FFT form: `python -m tests.benchmarks.bench_srm`."""

import time
import timeit
from functools import partial

import numpy as np
import torch

from peg_srm.masking import erase_ring
from tests.peg_srm.textbook import erase_ring_textbook


def main():
    torch.set_num_threads(1)
    batch = np.random.default_rng(0).random((64, 3, 240, 320), dtype=np.float32)
    ours, textbook = (partial(f, batch, 0.201, 0.223) for f in (erase_ring, erase_ring_textbook))
    ours_s, textbook_s = (
        min(timeit.repeat(f, timer=time.process_time, number=1, repeat=5)) for f in (ours, textbook)
    )
    print(f"64 images, CPU time: srm {1e3 * ours_s:.0f} ms, textbook {1e3 * textbook_s:.0f} ms")
    print(
        f"{textbook_s / ours_s:.1f} times; largest difference {abs(ours() - textbook()).max():.1e}"
    )


if __name__ == "__main__":
    main()
