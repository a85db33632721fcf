"""A module's description of itself."""

import json
import math
import re
from typing import Any

_VERSION = 1
_FIELDS = {
    "": {"name", "vertexCount", "faces", "buffers", "entries"},
    "joints": {"name", "parent"},
    "clips": {"name", "duration"},
    "scalars": {"name", "type", "default"},
    "entries": {"name"},
}
_LOWEST = {"block": 1, "sharedBytes": 0, "groupInstances": 1, "groupBlocks": 1}
_DTYPES = {"f16": "float16", "f32": "float32", "i32": "int32", "u32": "uint32", "u64": "uint64"}


def parse(text: bytes) -> dict[str, Any]:
    """Return the manifest in the text of a module, or raise ValueError."""
    line = re.search(rb"^// meshexport: (.*)", text, re.MULTILINE)
    if line is None:
        raise ValueError("not a module exported by meshexport: it has no manifest line")
    try:
        manifest: dict[str, Any] = json.loads(line[1])
        if (version := manifest["version"]) == _VERSION:
            _check(manifest, _kernels(text))
            return manifest
    except KeyError as error:
        raise ValueError(f"the manifest is damaged: {error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"the manifest is damaged: {error}") from None
    raise ValueError(
        f"the module has format version {version}, but this package reads version {_VERSION}"
    )


def _kernels(text: bytes) -> dict[str, int]:
    """Return each kernel's count of parameters. The driver reads that many, whatever it gets."""
    # Data comes first and is nearly all of a large module, so the patterns start after it.
    first = max(text.find(b".entry"), 0)
    if (comment := text.find(b"/*", 0, first)) >= 0:
        first = comment
    code = re.sub(rb"/(?:/.*|\*(?s:.*?)(?:\*/|\Z))", b" ", text[text.rfind(b"\n", 0, first) + 1 :])
    found = re.findall(rb"\.entry\s+([\w$]+)\s*(\([^()]*\))?", code)
    return {name.decode(): params.count(b".param") for name, params in found}


def _check(manifest: dict[str, Any], kernels: dict[str, int]) -> None:
    """Refuse what would otherwise fail inside the driver, and so end the process's use of a GPU."""
    for key, fields in _FIELDS.items():
        for record in listed(manifest, key) if key else [manifest]:
            if missing := fields - record.keys():
                raise KeyError(min(missing))
    names = {Buffer(record).name for record in listed(manifest, "buffers")}
    names |= {scalar["name"] for scalar in listed(manifest, "scalars")} | {"instances"}
    for entry in listed(manifest, "entries"):
        for launch in listed(entry, "launches"):
            kernel, params = launch["kernel"], listed(launch, "params")
            if kernel not in kernels:
                raise ValueError(f"it launches {kernel!r}, but the module has no such kernel")
            if len(params) != kernels[kernel]:
                raise ValueError(
                    f"{kernel!r} has {kernels[kernel]} parameters, but is given {len(params)}"
                )
            if unknown := set(params) - names:
                raise KeyError(min(unknown))
            for key, lowest in _LOWEST.items():
                if not isinstance(launch[key], int) or not lowest <= launch[key] < 2**31:
                    raise ValueError(f"{kernel!r} cannot have a {key} of {launch[key]!r}")


def listed(record: dict[str, Any], key: str) -> list[Any]:
    """Return a list of the manifest, which may be null or left out when it is empty."""
    return record.get(key) or []


class Buffer:
    """What an array must be, to be bound to one of the manifest's buffers."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.name: str = record["name"]
        self.dtype = _DTYPES[record["type"]]
        self.shared: bool = record.get("shared", False)
        self.align: int = record["align"]
        self.extents: tuple[int, ...] = tuple(listed(record, "shape"))
        self.count = math.prod(self.extents)
        self.bytes = self.count * int(record["type"][1:]) // 8

    def shape(self, n: int) -> tuple[int, ...]:
        return self.extents if self.shared else (n, *self.extents)

    def size(self, n: int) -> int:
        return self.bytes if self.shared else n * self.bytes

    def check(self, n: int, shape: tuple[int, ...], dtype: str) -> None:
        """Raise unless an array is right for n instances, each of which may be flattened."""
        if dtype != self.dtype:
            raise TypeError(f"{self.name} has dtype {dtype}, but must be {self.dtype}")
        if shape != self.shape(n) and (self.shared or shape != (n, self.count)):
            raise ValueError(
                f"{self.name} has shape {list(shape)}, but must be {list(self.shape(n))}"
            )
