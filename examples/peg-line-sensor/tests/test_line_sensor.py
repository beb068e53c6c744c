import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from peg_line_sensor import LineSensor, Options

from peg_sdk import Context, DeviceError
from peg_sdk.testing import check_force_sensor


@contextmanager
def sensor_that_is_sent(line):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                while True:
                    self.request.sendall(line)
                    time.sleep(0.002)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield LineSensor(Options(host="127.0.0.1", port=server.server_address[1]), Context())
        server.shutdown()


def test_keeps_the_contract():
    with sensor_that_is_sent(b"1,2,3,0.1,0.2,0.3\n") as sensor:
        check_force_sensor(sensor)


def test_each_number_lands_on_its_axis():
    with sensor_that_is_sent(b"1,2,3,0.1,0.2,0.3\r\n") as sensor, sensor:
        force, torque = sensor.read().wrench
    assert [*force, *torque] == [1, 2, 3, 0.1, 0.2, 0.3]


def test_a_garbled_stream_fails_to_open():
    with sensor_that_is_sent(b"1,2\n") as sensor, pytest.raises(DeviceError, match="six numbers"):
        sensor.open()
