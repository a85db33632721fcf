"""The launches for one choice of entry, inputs and outputs, worked out once."""

import ctypes
import dataclasses
import itertools
import struct
import threading
from collections.abc import Iterable, Sequence
from ctypes import c_void_p
from typing import Any

from . import _driver
from ._manifest import Buffer, listed

_MAX_COUNT = 2**31 - 1  # of instances, and of a grid's blocks
_MAX_BATCHES = 256  # that a plan remembers

# Each parameter's value lies in an 8-byte slot.
_SLOT_FORMATS = {"f32": "f4x", "i32": "i4x", "u32": "I4x", "u64": "Q"}


@dataclasses.dataclass(frozen=True, slots=True)
class Batch:
    """What follows from a plan and a count of instances."""

    n: int
    grids: list[int]
    shapes: list[tuple[int, ...]]  # of the inputs, and then the outputs
    sizes: list[int]  # likewise
    scratch_offsets: list[int]
    scratch_size: int
    staging_offsets: list[int]  # of the inputs and outputs, if they are copied in after the scratch
    staging_size: int


def _lay_out(sizes: Iterable[int], start: int) -> tuple[list[int], int]:
    """Return offsets at which buffers are aligned for any use, and where the last one ends."""
    *offsets, end = itertools.accumulate(((size + 255) & ~255 for size in sizes), initial=start)
    return offsets, end


class Plan:
    """Launches an entry, given values for `scalars` and addresses for `inputs` and `outputs`."""

    def __init__(
        self,
        image: _driver.Image,
        manifest: dict[str, Any],
        entry: dict[str, Any],
        inputs: Sequence[str],
        outputs: Sequence[str],
    ) -> None:
        _check_names(entry, inputs, outputs)
        bound = {*inputs, *outputs}
        self.image = image
        self._launches = [
            launch
            for launch in listed(entry, "launches")
            if not launch.get("when") or bound.intersection(launch["when"])
        ]
        used = {name for launch in self._launches for name in listed(launch, "params")}
        buffers = {record["name"]: Buffer(record) for record in listed(manifest, "buffers")}
        scalars = listed(manifest, "scalars")
        self.inputs = [buffers[name] for name in inputs if name in buffers]
        self.outputs = [buffers[name] for name in outputs]
        self.buffers = self.inputs + self.outputs
        self._scratch = [buffers[name] for name in listed(entry, "scratch") if name in used - bound]
        self.instance_bytes = sum(b.bytes for b in self.buffers + self._scratch if not b.shared)
        self._given = [scalar for scalar in scalars if scalar["name"] in bound]
        self.scalars: list[str] = [scalar["name"] for scalar in self._given]

        # The slots that each call fills come first. The rest keep a default, or a null pointer.
        varying = [b.name for b in self.buffers + self._scratch]
        formats = "".join(_SLOT_FORMATS[scalar["type"]] for scalar in self._given)
        self._layout = struct.Struct(f"=I4x{formats}{len(varying)}Q")
        names = dict.fromkeys(["instances", *self.scalars, *varying, *used])
        self._offsets = {name: 8 * slot for slot, name in enumerate(names)}
        self._slots = (ctypes.c_uint64 * len(names))()
        for scalar in scalars:
            if scalar["name"] in used:
                default = (float if scalar["type"] == "f32" else int)(scalar["default"])
                offset = self._offsets[scalar["name"]]
                struct.pack_into("=" + _SLOT_FORMATS[scalar["type"]], self._slots, offset, default)

        self._batches: dict[int, Batch] = {}
        self._lock = threading.Lock()
        self._launchers: dict[int, _Launcher] = {}

    def batch(self, n: int) -> Batch:
        if batch := self._batches.get(n):
            return batch
        grids = [_grid(launch, n) for launch in self._launches]
        if max([n, *grids]) > _MAX_COUNT:
            raise ValueError(f"{n} instances are too many for one launch")
        shapes, sizes = [b.shape(n) for b in self.buffers], [b.size(n) for b in self.buffers]
        offsets, size = _lay_out((buffer.size(n) for buffer in self._scratch), 0)
        if len(self._batches) >= _MAX_BATCHES:
            self._batches.clear()
        batch = Batch(n, grids, shapes, sizes, offsets, size, *_lay_out(sizes, size))
        return self._batches.setdefault(n, batch)

    def check_scalars(self, values: Sequence[Any]) -> None:
        for scalar, value in zip(self._given, values, strict=True):
            try:
                struct.pack("=" + _SLOT_FORMATS[scalar["type"]], value)
            except (struct.error, OverflowError, TypeError):
                raise TypeError(
                    f"{scalar['name']} must be a number that fits {scalar['type']}, not {value!r}"
                ) from None

    def launch(
        self,
        device: int,
        stream: int,
        batch: Batch,
        scalars: Sequence[Any],
        addresses: list[int],
        scratch: int,
    ) -> None:
        """Queue the kernels. `addresses` has the inputs and outputs, and gains the scratch."""
        for offset in batch.scratch_offsets:
            addresses.append(scratch + offset)
        with self._lock:  # the driver has copied the slots when a launch returns
            launcher = self._launchers.get(device)
            if launcher is None or self.image.closed:
                launcher = self._launchers[device] = self._launcher(device)
            try:
                self._layout.pack_into(self._slots, 0, batch.n, *scalars, *addresses)
            except (struct.error, OverflowError, TypeError):
                self.check_scalars(scalars)
                raise
            launcher.launch(stream, batch.grids)

    def _launcher(self, device: int) -> "_Launcher":
        base = ctypes.addressof(self._slots)
        slots = {name: base + offset for name, offset in self._offsets.items()}
        return _Launcher(self.image.program(device), self._launches, slots)


class _Launcher:
    """A plan's kernels on one GPU, with all that the driver needs ready to pass."""

    def __init__(
        self, program: _driver.Program, launches: list[dict[str, Any]], slots: dict[str, int]
    ) -> None:
        self._context = program.context
        self._cuda = _driver.library()
        self._current = c_void_p()
        self._current_ref = ctypes.byref(self._current)
        self._kernels = []
        for launch in launches:
            params = [slots[name] for name in listed(launch, "params")]
            self._kernels.append(
                (
                    launch["kernel"],
                    program.kernel(launch["kernel"], launch["sharedBytes"]),
                    (c_void_p * len(params))(*params),
                    launch["block"],
                    launch["sharedBytes"],
                )
            )

    def launch(self, stream: int, grids: list[int]) -> None:
        self._cuda.cuCtxGetCurrent(self._current_ref)
        if self._current.value != self._context.handle.value:
            with self._context:
                return self.launch(stream, grids)
        launch, queue = self._cuda.cuLaunchKernel, c_void_p(stream)
        for i, (name, function, params, block, shared) in enumerate(self._kernels):
            if code := launch(function, grids[i], 1, 1, block, 1, 1, shared, queue, params, None):
                raise _driver.failure(self._cuda, f"launching {name}", code)


def _grid(launch: dict[str, Any], n: int) -> int:
    groups = -(-n // launch["groupInstances"])
    grid: int = min(groups, launch.get("maxGroups") or groups) * launch["groupBlocks"]
    return grid


_HINTS = {"positions": "; choose with outputs=", "bounds": "; export the module with --bounds"}


def _check_names(entry: dict[str, Any], inputs: Sequence[str], outputs: Sequence[str]) -> None:
    title = entry["name"]
    for kind, names in ("input", inputs), ("output", outputs):
        known = listed(entry, kind + "s")
        for name in names:
            if name not in known:
                hint = _HINTS.get(name, "") if kind == "output" else ""
                raise ValueError(f"{title} has no {kind} {name!r}: it has {', '.join(known)}{hint}")
    if not outputs:
        raise ValueError(f"{title} needs at least one output")
    for i, name in enumerate(outputs):
        if name in inputs or name in outputs[:i]:
            raise ValueError(f"{title} was given {name!r} twice")
    for name in listed(entry, "required"):
        if name not in inputs:
            raise ValueError(f"{title} needs {name}")
    for group in listed(entry, "exclusive"):
        if len(given := [name for name in group if name in inputs]) > 1:
            raise ValueError(f"{title} takes only one of {' and '.join(given)}")
