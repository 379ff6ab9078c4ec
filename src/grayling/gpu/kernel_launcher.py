"""The kernels of the intervals and of the sampler, on the GPU."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import DTypeLike, NDArray

from grayling.estimate.kernel_launcher import STRUCTS
from grayling.gpu import device
from grayling.gpu.device import Array
from grayling.kernels.structs import Struct


class GpuLauncher:
    @device.explained()
    def hold(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, Array]:
        return device.upload_fields(dict(arrays))

    @device.explained()
    def empty(self, count: int, dtype: DTypeLike) -> Array:
        return device.empty(count, dtype)

    @device.explained()
    def fetch(self, array: Array) -> NDArray[Any]:
        return device.download(array)

    @device.explained()
    def launch(self, name: str, count: int, fields: Mapping[str, Any]) -> None:
        work = Struct(STRUCTS[name]).set(**{field: fields[field] for field in STRUCTS[name].names or ()})
        device.kernels_of("posterior").launch(name, count, work)
