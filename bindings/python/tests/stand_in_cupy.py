"""As much of CuPy as the package and its benchmark use, so that they are tested without a GPU."""

import contextlib
import ctypes
import weakref
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshexport import _driver

_program = _driver.Program(b".version 7.5\n.target sm_80\n.address_size 64\n", 0)  # for its context


def _free(address: ctypes.c_uint64) -> None:
    with _program.context:
        _driver.call("cuMemFree_v2", address)


class ndarray:
    """Device memory, with a host array that is only there to work out shapes and strides."""

    def __init__(self, layout: NDArray[Any], address: int, base: "ndarray | None" = None) -> None:
        self._layout, self._base = layout, base
        self.shape, self.ndim, self.dtype = layout.shape, layout.ndim, layout.dtype
        self.flags = layout.flags
        self.data = SimpleNamespace(ptr=address, device_id=0)
        self.device = contextlib.nullcontext()

    def __getitem__(self, key: Any) -> "ndarray":
        view = self._layout[key]
        return ndarray(view, self.data.ptr + view.ctypes.data - self._layout.ctypes.data, self)

    def reshape(self, *shape: int) -> "ndarray":
        return ndarray(self._layout.reshape(shape), self.data.ptr, self)

    def get(self) -> NDArray[Any]:
        host = np.empty(self.shape, self.dtype)
        if host.size:
            with _program.context:
                _driver.download(host.ctypes.data, self.data.ptr, host.nbytes)
        return host


def empty(shape: tuple[int, ...], dtype: Any) -> ndarray:
    layout, address = np.empty(shape, dtype), ctypes.c_uint64()
    with _program.context:
        size = ctypes.c_size_t(max(layout.nbytes, 1))
        _driver.call("cuMemAlloc_v2", ctypes.byref(address), size)
    array = ndarray(layout, address.value)
    weakref.finalize(array, _free, address)
    return array


def asarray(values: NDArray[Any]) -> ndarray:
    array, host = empty(values.shape, values.dtype), np.ascontiguousarray(values)
    if host.size:
        with _program.context:
            _driver.upload(array.data.ptr, host.ctypes.data, host.nbytes)
    return array


def get_default_memory_pool() -> Any:
    return SimpleNamespace(free_all_blocks=lambda: None)


cuda = SimpleNamespace(
    get_current_stream=lambda device=0: SimpleNamespace(ptr=0, synchronize=lambda: None),
    runtime=SimpleNamespace(getDevice=lambda: 0),
)
