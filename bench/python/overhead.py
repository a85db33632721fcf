"""Time loading a module from Python, and a call for one instance.

It is the Python part of bench/hosts/run.sh, which gives it a driver that does nothing.
"""

import ctypes
import importlib.util
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import meshexport

ROUNDS = CALLS = 200


def report(name: str, call: Callable[[], Any]) -> None:
    """Print the time of a call in the fastest of many rounds."""
    best = min(timeit.repeat(call, repeat=ROUNDS, number=CALLS)) / CALLS
    print(f"{name:24}{1e6 * best:9.2f} µs")


def time_torch(model: meshexport.Module) -> None:
    import torch

    def on_cpu(*shape: int, dtype: Any, device: int, empty: Any = torch.empty) -> Any:
        return empty(*shape, dtype=dtype, device="cpu")

    # The driver reads no address, so tensors in host memory can pass for a GPU's. Their thread
    # has a current context, as one that uses a GPU does.
    torch.Tensor.is_cuda = True
    torch.Tensor.get_device = torch.Tensor.storage_offset  # which is 0, and as quick to get
    torch.empty = on_cpu
    torch._C._cuda_getCurrentRawStream = abs
    ctypes.CDLL("libcuda.so.1").cuCtxPushCurrent_v2(None)

    times, angles = torch.ones(1), torch.ones(1, len(model.joint_names), 3)
    out = model.animate(None, times)
    report("PyTorch", lambda: model.animate(None, times))
    report("PyTorch, out=", lambda: model.animate(None, times, out=out))
    report("PyTorch, pose", lambda: model.pose(angles))


def main() -> None:
    times, start = np.ones(1, np.float32), time.perf_counter()
    model = meshexport.load(sys.argv[1])
    model.animate(None, times)
    print(f"{'Python, load':24}{1e3 * (time.perf_counter() - start):9.2f} ms")
    report("NumPy", lambda: model.animate(None, times))
    if importlib.util.find_spec("torch"):
        time_torch(model)


if __name__ == "__main__":
    main()
