"""What a 7 kHz force stream costs a 125 Hz loop, beside pynetft on the same emulated box.

Run `python tests/benchmarks/bench_ati.py` on an idle machine. The emulator has its own process.
"""

import multiprocessing
import time
from contextlib import contextmanager

import numpy as np
import pynetft

from peg_ati.digital import SerialEmulator, SerialOptions, SerialSensor
from peg_ati.net import NetEmulator, NetOptions, NetSensor, SettableLoad

PERIOD_S = 0.008
TICKS = 500


def serve(emulator_class, pipe):
    with emulator_class() as emulator:
        pipe.send(emulator.serve(SettableLoad((1, 2, 20))))
        pipe.recv()
        cpu_s = time.process_time()
        pipe.recv()
        pipe.send(time.process_time() - cpu_s)
        pipe.recv()


@contextmanager
def ours_net(section):
    with NetSensor(NetOptions(**section)) as sensor:
        yield lambda: sensor.read().time_s


@contextmanager
def ours_serial(section):
    with SerialSensor(SerialOptions(**section)) as sensor:
        yield lambda: sensor.read().time_s


@contextmanager
def peer_net(section):
    config = pynetft.Config(section["host"], section["rdt_port"], section["http_port"], 1.0)
    with pynetft.Client(config) as client:
        client.wait_for_first_sample(2.0)
        yield lambda: 1e-9 * client.latest_sample().received_at_ns


def measure(name, emulator_class, client):
    pipe, far_end = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(emulator_class, far_end), daemon=True)
    server.start()
    section = pipe.recv()
    del section["type"]
    with client(section) as read_stamp:
        pipe.send("start")
        ages, calls, cpu_s, start_s = [], [], time.process_time(), time.monotonic()
        for tick in range(1, TICKS + 1):
            time.sleep(max(0.0, start_s + tick * PERIOD_S - time.monotonic()))
            before_s = time.monotonic()
            stamp_s = read_stamp()
            after_s = time.monotonic()
            ages.append(after_s - stamp_s)
            calls.append(after_s - before_s)
        cpu_s, wall_s = time.process_time() - cpu_s, time.monotonic() - start_s
        pipe.send("stop")
        emulator_cpu_s = pipe.recv()
    pipe.send("done")
    server.join()
    print(
        f"{name:11} client {cpu_s / wall_s:5.1%} of a core, emulator {emulator_cpu_s / wall_s:5.1%}"
        f", median read {1e6 * np.median(calls):4.0f} us"
        f", 99th percentile age {1e3 * np.percentile(ages, 99):.2f} ms"
    )


if __name__ == "__main__":
    measure("ati_net", NetEmulator, ours_net)
    measure("pynetft", NetEmulator, peer_net)
    measure("ati_serial", SerialEmulator, ours_serial)
