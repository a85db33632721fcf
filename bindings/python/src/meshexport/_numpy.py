"""NumPy arrays, which pass through the GPU in chunks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _driver
from ._library import Library, dtype_name, not_contiguous
from ._manifest import Buffer
from ._plan import Plan

CHUNK_BYTES = 256 << 20  # bounds the device memory that a call holds


class NumPy(Library):
    def __init__(self, device: int) -> None:
        self._device = device

    def convert(self, values: NDArray[Any], like: Any) -> Any:
        return values

    def run(
        self, plan: Plan, n: int, scalars: list[Any], inputs: list[Any], out: Sequence[Any] | None
    ) -> Sequence[Any]:
        if out is None:
            out = [np.empty(buffer.shape(n), buffer.dtype) for buffer in plan.outputs]
        else:
            for buffer, array in zip(plan.outputs, out, strict=True):
                _check(buffer, n, array)
                if not array.flags.writeable:
                    raise ValueError(f"the array for {buffer.name} is read-only")
        for i, array in enumerate(inputs):
            _check(plan.inputs[i], n, array)

        hosts = [array.ctypes.data for array in (*inputs, *out)]
        first, chunk = 0, max(CHUNK_BYTES // plan.instance_bytes, 1)
        while first < n:
            count = min(chunk, n - first)
            try:
                self._run_chunk(plan, first, count, scalars, hosts)
                first += count
            except _driver.CudaError as error:
                if error.code != _driver.OUT_OF_MEMORY or count == 1:
                    raise
                chunk = count // 2
        return out

    def _run_chunk(
        self, plan: Plan, first: int, count: int, scalars: list[Any], hosts: list[int]
    ) -> None:
        if first:
            hosts = [
                host if buffer.shared else host + buffer.size(first)
                for buffer, host in zip(plan.buffers, hosts, strict=True)
            ]
        batch, inputs = plan.batch(count), len(plan.inputs)
        program = plan.image.program(self._device)
        with program.staging_lock, program.context:
            scratch = program.staging(batch.staging_size)
            addresses = [scratch + offset for offset in batch.staging_offsets]
            for i in range(inputs):
                _driver.upload(addresses[i], hosts[i], batch.sizes[i])
            plan.launch(self._device, 0, batch, scalars, addresses, scratch)
            for i in range(inputs, len(hosts)):
                _driver.download(hosts[i], addresses[i], batch.sizes[i])


def _check(buffer: Buffer, n: int, array: NDArray[Any]) -> None:
    buffer.check(n, array.shape, dtype_name(array.dtype))
    if not array.flags.c_contiguous:
        raise not_contiguous(buffer, "numpy.ascontiguousarray")
