"""The structs that kernels take by value."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from grayling.kernels.source import layout


def fields_of(owner: object, struct: np.dtype[Any], **others: Any) -> dict[str, Any]:
    """The attributes of `owner` that have the names of the struct's members, apart from the `others`."""
    found = {name: getattr(owner, name) for name in struct.names or () if name not in others}
    return {
        name: fields_of(each, struct[name]) if struct[name].names else each for name, each in found.items()
    } | others


class Struct:
    """It keeps alive the device's arrays that it points at; a launch takes a copy of it."""

    def __init__(self, struct: np.dtype[Any]) -> None:
        self.fields = np.zeros(1, struct)
        # CuPy passes a NumPy array of one item by value. It would describe named fields anew at each launch.
        self.packed = self.fields.view(f"V{struct.itemsize}")
        self._arrays: dict[tuple[str, ...], Any] = {}

    def set(self, **values: Any) -> Self:
        """A dictionary sets members of an inner struct, a list fills an array of pointers, and None is null."""
        self._fill(self.fields, (), values)
        return self

    def _fill(self, part: NDArray[Any], path: tuple[str, ...], values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            field = part[name]
            if isinstance(value, dict):
                self._fill(field, (*path, name), value)
            elif not (pointer := field.dtype.metadata):
                field[0] = value
            else:
                self._arrays[*path, name] = value
                if isinstance(value, list):
                    field[0, : len(value)] = [self._address(array, *pointer["to"]) for array in value]
                else:
                    field[0] = 0 if value is None else self._address(value, *pointer["to"])

    def _address(self, array: Any, file: str, item: str) -> int:
        return int(array.data.ptr)


class HostStruct(Struct):
    """For the CPU's kernels, over NumPy's arrays. One of bytes may stand for structs of any kind."""

    def _address(self, array: Any, file: str, item: str) -> int:
        is_raw = array.itemsize == 1 and item[0].isupper()
        if not array.flags.c_contiguous or not (is_raw or array.itemsize == layout(file, item).itemsize):
            raise TypeError(f"a kernel needs contiguous items of the size of {item}, not {array.dtype}")
        return int(array.ctypes.data)


def host_struct(owner: object, struct: np.dtype[Any]) -> HostStruct:
    return HostStruct(struct).set(**fields_of(owner, struct))
