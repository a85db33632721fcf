"""Time each feature of some modules from Python, at several counts of instances.

    python bench/python/latency.py human.ptx human-dqs.ptx human-f16.ptx

It uses NumPy, and each of PyTorch, CuPy and JAX that is installed and sees a GPU. A cell holds two
medians in microseconds: until the call returns, and until its result is ready. Before timing a
cell, it checks the last instance against a call with that instance alone.
"""

import argparse
import functools
import importlib.util
import math
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import meshexport

MOST_RUNS = 1000
HOST_GIGABYTES = 2  # bounds NumPy's outputs


class Library(NamedTuple):
    name: str
    put: Callable[[NDArray[Any]], Any]
    get: Callable[[Any], NDArray[Any]]
    wait: Callable[[Any], Any]  # for a call's results
    gigabytes: float = math.inf
    prepare: Callable[[Callable[[], Any]], Callable[[], Any]] = lambda call: call


class Feature(NamedTuple):
    name: str
    call: Callable[..., Any]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...] = ("positions",)


def torch_libraries() -> Iterator[Library]:
    import torch

    def captured(call: Callable[[], Any]) -> Callable[[], Any]:
        call()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = call()
        return lambda: graph.replay() or results

    if torch.cuda.is_available():
        stream = torch.cuda.current_stream()
        put = functools.partial(torch.tensor, device="cuda")
        eager = Library("PyTorch", put, lambda a: a.cpu().numpy(), lambda _: stream.synchronize())
        yield eager
        yield eager._replace(name="PyTorch, replaying a graph", prepare=captured)
        torch.cuda.empty_cache()


def cupy_libraries() -> Iterator[Library]:
    import cupy

    stream = cupy.cuda.get_current_stream()
    yield Library("CuPy", cupy.asarray, lambda a: a.get(), lambda _: stream.synchronize())
    cupy.get_default_memory_pool().free_all_blocks()


def jax_libraries() -> Iterator[Library]:
    import jax

    if jax.default_backend() == "gpu":
        yield Library("JAX", jax.numpy.asarray, np.asarray, lambda r: r[0].block_until_ready())


def libraries() -> Iterator[Library]:
    yield Library("NumPy", np.asarray, np.asarray, lambda _: None, HOST_GIGABYTES)
    # JAX keeps most of the GPU's memory once it starts, so it comes last.
    packages = {"torch": torch_libraries, "cupy": cupy_libraries, "jax": jax_libraries}
    for package, found in packages.items():
        if importlib.util.find_spec(package):
            yield from found()


def buffers_of(model: meshexport.Module) -> dict[str, Any]:
    return {buffer["name"]: buffer for buffer in model.manifest["buffers"]}


def features(model: meshexport.Module) -> Iterator[Feature]:
    def present(*names: str) -> tuple[str, ...]:
        return tuple(name for name in names if name in buffers_of(model))

    first, last = (0, len(model.clip_names) - 1) if model.clip_names else (None, None)
    animate = functools.partial(model.animate, first)
    yield Feature("animate", animate, ("times",))
    for output in present("normals", "tangents"):
        yield Feature(f"with {output}", animate, ("times",), ("positions", output))
    for output in present("bounds", "joints"):
        yield Feature(f"{output} alone", animate, ("times",), (output,))
    fade = functools.partial(animate, loop=True, next_clip=last)
    yield Feature("cross-fade", fade, ("times", "fades"))
    shape = present("betas", "expressions") or present("weights")
    yield Feature("pose", model.pose, present("axis_angles", "offsets") + shape)
    yield Feature("deform", functools.partial(model.run, "deform"), present("matrices", "weights"))


def make_input(model: meshexport.Module, name: str, n: int) -> NDArray[Any]:
    if name == "matrices":
        return np.repeat(model.animate(None, [0], outputs="matrices"), n, axis=0)
    shape = (n, *(buffers_of(model)[name]["shape"] or ()))
    return np.random.default_rng(0).random(shape, np.float32) / 2


def measure(call: Callable[[], Any], wait: Callable[[Any], Any], seconds: float) -> str:
    returned: list[float] = []
    ready: list[float] = []
    total = 0.0
    while not ready or (len(ready) < MOST_RUNS and total < seconds):
        start = time.perf_counter()
        results = call()
        returned.append(time.perf_counter() - start)
        wait(results)
        ready.append(time.perf_counter() - start)
        total += ready[-1]
        del results
    return f"{1e6 * statistics.median(returned):.1f} / {1e6 * statistics.median(ready):.1f}"


def cell(model: meshexport.Module, library: Library, f: Feature, n: int, args: Any) -> str:
    numbers = sum(math.prod(buffers_of(model)[name]["shape"]) for name in f.outputs)
    if 4 * n * numbers > 1e9 * min(library.gigabytes, args.gigabytes):
        return "-"
    inputs = {name: make_input(model, name, n) for name in f.inputs}
    arrays = {name: library.put(array) for name, array in inputs.items()}
    call = library.prepare(functools.partial(f.call, outputs=f.outputs, **arrays))

    alone = f.call(outputs=f.outputs, **{name: array[-1:] for name, array in inputs.items()})
    for got, want in zip([library.get(result[-1:]) for result in call()], alone, strict=True):
        np.testing.assert_allclose(got, want, atol=1e-4 * np.abs(want).max(), equal_nan=False)
    return measure(call, library.wait, args.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each feature of some modules from Python.")
    parser.add_argument("modules", nargs="+", metavar="MODULE.ptx")
    parser.add_argument("--instances", type=int, nargs="+", default=[1, 64, 4096, 65536])
    parser.add_argument("--seconds", type=float, default=0.1, help="to spend timing each cell")
    parser.add_argument("--gigabytes", type=float, default=30, help="leave out larger outputs")
    args = parser.parse_args()

    models = {path: meshexport.load(path) for path in args.modules}
    for library in libraries():
        for path, model in models.items():
            print(f"\n{library.name}: {path}")
            print(f"{'host / result, µs':18}", *(f"{n:21,}" for n in args.instances))
            for feature in features(model):
                cells = (cell(model, library, feature, n, args) for n in args.instances)
                print(f"{feature.name:18}", *(f"{text:>21}" for text in cells), flush=True)


if __name__ == "__main__":
    main()
