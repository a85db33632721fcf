"""Mistakes, and the exceptions that they get."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import TIMES, Library, exported

import meshexport


def test_wrong_arrays(human: meshexport.Module, library: Library) -> None:
    times = library.put(TIMES)
    with pytest.raises(TypeError, match="times has dtype float16, but must be float32"):
        human.animate(0, library.put(TIMES.astype(np.float16)))
    with pytest.raises(ValueError, match=r"offsets has shape \[4, 3\], but must be \[5, 3\]"):
        human.animate(0, [0] * 5, offsets=library.put(np.zeros((4, 3), np.float32)))
    with pytest.raises(ValueError, match=r"rotations has shape \[5\].*quaternions"):
        human.pose(times)
    strided = times[::2]
    if not type(times).__module__.startswith("jax"):  # whose slices are copies
        with pytest.raises(ValueError, match="times must be contiguous"):
            human.animate(0, strided)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"clip": "moonwalk"}, ValueError, "no clip 'moonwalk': the module has"),
        ({"clip": 99}, ValueError, "no clip 99"),
        ({"times": None}, ValueError, "animate needs times"),
        ({"times": ["soon"]}, TypeError, "times must hold float32 numbers"),
        ({"times": [[0], [0, 1]]}, TypeError, "times is not an array"),
        ({"loop": [2**40] * 5}, ValueError, "loops has a value that does not fit int32"),
        ({"loop": 2**40}, TypeError, "loop must be a number that fits i32"),
        ({"ofsets": TIMES}, ValueError, "animate has no input 'ofsets': it has .*offsets"),
        ({"outputs": "colours"}, ValueError, "animate has no output 'colours'"),
        ({"outputs": ()}, ValueError, "at least one output"),
        ({"outputs": ("joints", "joints")}, ValueError, "given 'joints' twice"),
        ({"next_clip": 1}, ValueError, "a cross-fade needs fades"),
        ({"out": [0.0]}, TypeError, "out must hold arrays"),
        ({"out": TIMES}, ValueError, r"positions has shape \[5\]"),
        ({"outputs": ("joints", "normals"), "out": TIMES}, ValueError, "out must be a tuple"),
    ],
)
def test_wrong_arguments(
    human: meshexport.Module, arguments: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        human.animate(**{"clip": 0, "times": TIMES, **arguments})


def test_two_kinds_of_rotation(human: meshexport.Module) -> None:
    with pytest.raises(ValueError, match="only one of"):
        human.pose(np.zeros((1, len(human.joint_names), 4), np.float32), axis_angles=0)


def test_read_only_out(human: meshexport.Module) -> None:
    out = np.zeros((5, human.vertex_count, 3), np.float32)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        human.animate(0, TIMES, out=out)


def test_mixed_libraries(human: meshexport.Module, cupy: Any) -> None:
    with pytest.raises(TypeError, match="offsets is a numpy array, but times is a cupy array"):
        human.run("animate", times=cupy.asarray(TIMES), offsets=np.zeros((5, 3), np.float32))


def test_misaligned_slice(human: meshexport.Module, cupy: Any) -> None:
    shape = human.animate(0, 0, outputs="matrices").shape
    matrices = cupy.empty((1 + np.prod(shape),), "float32")[1:].reshape(*shape)
    with pytest.raises(ValueError, match="matrices must start at a multiple of 16 bytes"):
        human.run("deform", matrices=matrices)


def test_tensors_that_kernels_cannot_use(human: meshexport.Module) -> None:
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="times requires a gradient"):
        human.animate(0, torch.zeros(2, requires_grad=True))
    with pytest.raises(ValueError, match="times is on cpu"):
        human.animate(0, torch.zeros(2))
    with pytest.raises(TypeError, match="clip is one number for all instances, not an array"):
        human.run("animate", times=TIMES, clip=torch.zeros((), requires_grad=True))


def test_closed(library: Library) -> None:
    with meshexport.load(exported("humanoid.ptx")) as model:
        library.get(model.animate(0, library.put(TIMES)))
    with pytest.raises(ValueError, match="the module is closed"):
        model.animate(0, library.put(TIMES))
    model.close()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"glTF", "it has no manifest line"),
        (b'// meshexport: {"version": 1', "the manifest is damaged"),
        (b'// meshexport: {"version": 1}', "the manifest is damaged"),
        (b'// meshexport: {"version": 7}', "format version 7"),
    ],
)
def test_not_a_module(tmp_path: Path, text: bytes, message: str) -> None:
    (tmp_path / "bad.ptx").write_bytes(text)
    with pytest.raises(ValueError, match=f"bad.ptx: .*{message}"):
        meshexport.load(tmp_path / "bad.ptx")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"type":"f32"', b'"type":"f64"', "'f64' is missing or unknown"),
        (b'"parent":-1,', b"", "'parent' is missing"),
        (b'"joints":[{', b'"joints":[7,{', "'int' object"),
        (b'"block":', b'"block":-', "'animate' cannot have a block of -"),
        (b'"params":["instances"', b'"params":["count"', "'count' is missing or unknown"),
        (b'"params":["instances",', b'"params":[', "'animate' has .* parameters, but is given"),
        (b".entry animate", b"// .entry animate", "launches 'animate', but the module has no such"),
        (b".version", b"/*\n.version", "launches 'animate', but the module has no such"),
    ],
)
def test_damaged_module(old: bytes, new: bytes, message: str) -> None:
    with pytest.raises(ValueError, match=f"the manifest is damaged: .*{message}"):
        meshexport.Module(exported("humanoid.ptx").read_bytes().replace(old, new, 1))


def test_device_is_a_number() -> None:
    device: Any = "cuda:0"
    with pytest.raises(TypeError, match="device must be a GPU's number"):
        meshexport.load(exported("humanoid.ptx"), device)


def test_compiler_log() -> None:
    model = meshexport.Module(exported("humanoid.ptx").read_bytes() + b"\nnonsense;\n")
    with pytest.raises(meshexport.CudaError, match=r"loading the module ptxas.*nonsense"):
        model.pose()


def python(script: str, **environment: str) -> subprocess.CompletedProcess[str]:
    setup = f"import meshexport; model = meshexport.load({str(exported('humanoid.ptx'))!r})"
    return subprocess.run(
        [sys.executable, "-c", f"{setup}; {script}"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_no_gpu() -> None:
    result = python("model.pose()", CUDA_VISIBLE_DEVICES="", FAKECUDA_DEVICES="0")
    assert "CudaError: no CUDA GPU" in result.stderr.splitlines()[-1]


def test_little_memory_and_no_leaks(human: meshexport.Module) -> None:
    """The stand-in driver takes a limit, and reports what is left in its context at the end."""
    script = "v = model.animate(0, [0.2] * 9); assert abs(v - v[0]).max() < 1e-5; model.close()"
    result = python(script, FAKECUDA_MEMORY=str(3 * 12 * human.vertex_count))
    assert (result.returncode, result.stderr) == (0, "")
