"""Time one model beside its peers. The Go command runs it, with what it wrote into FOLDER:

    python compare.py skin|body FOLDER INSTANCES

It compiles every method, prints a line, and waits for its input to close, so that several
processes can compile at once and then take turns. Each line after that is a row, as JSON.
"""

import contextlib
import json
import statistics
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from formulas import Body, Mesh, Tensor

import meshexport

TOLERANCE = 2e-5  # of the pose's size
ROUNDS = 7
CALLS = 3  # in each round
DENSE_INSTANCES = 1024

Call = Callable[[], Tensor]


@dataclass
class Method:
    name: str
    prepare: Callable[[], Call]
    reference: Callable[[list[int]], Tensor]  # the positions of some instances, in float64
    ours: bool = False


def skin_methods(module: meshexport.Module, folder: Path, n: int) -> list[Method]:
    mesh, exact = Mesh(folder, torch.float32), Mesh(folder, torch.float64)
    durations = torch.tensor(module.clip_durations or [0.0])
    clips = torch.randint(len(durations), (n,), dtype=torch.int32)
    animate = partial(module.animate, clips, durations[clips] * torch.rand(n))
    matrices = animate(outputs="matrices")
    weights = played = torch.rand(n, len(mesh.deltas))
    deform = partial(module.run, "deform", matrices=matrices)
    if len(mesh.deltas):
        played, deform = animate(outputs="weights"), partial(deform, weights=weights)

    def reference(weights: Tensor, instances: list[int]) -> Tensor:
        return exact.dense(matrices[instances].double(), weights[instances].double())

    def generic() -> Any:
        from generic import Generic  # only these rows need CuPy

        return Generic(mesh, matrices, weights)

    want = partial(reference, weights)
    few = matrices[:DENSE_INSTANCES], weights[:DENSE_INSTANCES]
    return [
        Method("ours, deform", lambda: deform, want, ours=True),
        Method("ours, animate", lambda: animate, partial(reference, played), ours=True),
        Method("per_block", lambda: generic().per_block(), want),
        Method("per_vertex", lambda: generic().per_vertex(), want),
        Method("torch.compile", lambda: compiled(mesh.gather, matrices, weights), want),
        Method("dense PyTorch", lambda: partial(mesh.dense, *few), want),
    ]


def body_methods(module: meshexport.Module, folder: Path, n: int) -> list[Method]:
    body, exact = Body(folder, torch.float32), Body(folder, torch.float64)
    angles = 0.3 * torch.randn(n, len(body.joints), 3)
    betas, expressions = (torch.randn(n, len(body.shifts) // 2) for _ in range(2))
    offsets = torch.randn(n, 3)
    inputs = angles, betas, expressions, offsets

    def want(instances: list[int]) -> Tensor:
        return exact.pose(*(array[instances].double() for array in inputs))

    pose = partial(module.pose, angles, betas=betas, expressions=expressions, offsets=offsets)
    return [
        Method("ours, pose", lambda: pose, want, ours=True),
        Method("torch.compile", lambda: compiled(body.pose, *inputs), want),
    ]


def compiled(formula: Callable[..., Tensor], *inputs: Tensor) -> Call:
    return partial(torch.compile(formula, dynamic=False), *inputs)


def seconds(call: Call) -> float:
    """Return the median time of a call, by the GPU's clock."""
    times: list[float] = []
    for _ in range(ROUNDS):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        call()  # keeps the GPU busy while the timed calls are queued
        start.record()
        for _ in range(CALLS):
            call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / 1000 / CALLS)
    return statistics.median(times)


def measure(method: Method, like: Tensor) -> dict[str, Any]:
    """Check a method's positions, and return its time and its peak extra memory."""
    call, n = method.prepare(), len(like)
    torch.full_like(like, torch.nan)  # freed at once, for the output to reuse
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    got = call()
    extra = torch.cuda.max_memory_allocated() - before - got.nbytes

    count = len(got)
    instances = sorted({0, count - 1, *torch.randint(count, (14,)).tolist()})
    want = method.reference(instances)
    error = float((got[instances] - want).abs().max() / want.norm(dim=-1).max())
    if not (error <= TOLERANCE and got.isfinite().all()):
        raise ValueError(f"positions are not finite, or off by {error:.1e} of the pose's size")
    del got
    return {"seconds": seconds(call) * n / count, "extraBytes": max(0, extra) * n // count}


def main(formula: str, folder: Path, n: int) -> None:
    module = meshexport.load(folder / "module.ptx")
    with torch.device("cuda"):
        methods = {"skin": skin_methods, "body": body_methods}[formula](module, folder, n)
        out = torch.empty(n, module.vertex_count, 3)
    for method in methods:
        method.prepare = cache(method.prepare)
        with contextlib.suppress(Exception):  # it fails again in its turn, and is reported then
            method.prepare()()
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    print("ready", flush=True)
    sys.stdin.read()

    ceiling = seconds(lambda: out.fill_(1.5))
    print(json.dumps({"method": "writing alone", "seconds": ceiling, "ceiling": ceiling}))
    for method in methods:
        row = {"method": method.name, "ours": method.ours, "ceiling": ceiling}
        try:
            row |= measure(method, out)
        except Exception as error:
            traceback.print_exc(limit=-3)
            row["error"] = repr(error)[:200]
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    torch.manual_seed(1)
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
