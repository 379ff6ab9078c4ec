"""The emulation refuses what a device would silently get wrong."""

import cupy
import numpy as np
import pytest

from grayling.gpu import device
from grayling.gpu.layouts import SOLVE, WORK
from grayling.kernels.structs import Struct

pytestmark = pytest.mark.usefixtures("card")
PROBLEM, RULES = SOLVE["problem"], WORK["rules"]


def test_arguments_are_checked_against_the_signature():
    def launch(**changes):
        arguments = {
            "problem": Struct(PROBLEM),
            "chunks": device.zeros(4, np.int32),
            "keys": device.zeros(1, np.uint64),
        }
        device.kernels_of("transpose").launch("key_rows", 1, *(arguments | changes).values())

    stray, tiles = Struct(PROBLEM), device.zeros(1, np.uint32)
    stray.fields["tile_rows"] = stray.packed.ctypes.data
    with pytest.raises(TypeError, match="takes 5 arguments, not 4"):
        launch()
    for wrong in device.zeros(4, np.int64), device.zeros(4, np.int32)[::2], np.zeros(1, np.int32), 0:
        with pytest.raises(TypeError, match=r"argument 2 of key_rows must be i4\*"):
            launch(chunks=wrong, tiles=tiles)
    with pytest.raises(TypeError, match=f"must be V{PROBLEM.itemsize}"):
        launch(problem=Struct(RULES), tiles=tiles)
    with pytest.raises(TypeError, match="points outside the device's memory"):
        launch(problem=stray, tiles=tiles)


def test_work_on_another_stream_is_not_seen_until_it_is_waited_for():
    with cupy.cuda.Stream(non_blocking=True) as stream:
        array = device.zeros(1, np.int64)
    assert device.download(array)[0] != 0
    stream.synchronize()
    assert device.download(array)[0] == 0
