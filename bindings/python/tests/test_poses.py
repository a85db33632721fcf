"""Results, for each array library."""

import codecs
import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from conftest import TIMES, Library, assert_close, exported
from numpy.typing import NDArray

import meshexport
from meshexport import _numpy

Clips = list[NDArray[Any]]


@pytest.fixture(scope="module", params=["human-game", "human-shapes", "human-full"])
def realistic(request: pytest.FixtureRequest) -> tuple[meshexport.Module, Any]:
    poses = json.loads(exported(request.param + ".json").read_text())
    return meshexport.load(exported(request.param + ".ptx")), poses


def test_realistic_humans(realistic: tuple[meshexport.Module, Any], library: Library) -> None:
    model, poses = realistic
    times = library.put(np.array([pose["time"] for pose in poses], np.float32))
    results = model.animate([p["clip"] for p in poses], times, outputs=("positions", "normals"))
    first = {(p["node"], p["primitive"]): p["firstVertex"] for p in model.manifest["parts"]}
    for pose, positions, normals in zip(poses, *map(library.get, results), strict=True):
        for part in pose["parts"]:
            vertices = first[part["node"], part["primitive"]] + np.array(part["vertices"])
            want = np.reshape(part["positions"], (-1, 3))
            assert_close(positions[vertices], want, 2e-5 * pose["scale"])
            assert_close(normals[vertices], np.reshape(part["normals"], (-1, 3)), 2e-3)


def test_body_model(library: Library) -> None:
    body, motion = meshexport.load(exported("smplh.ptx")), np.load(exported("smplh-motion.npz"))
    poses, trans = (library.put(motion[key].astype(np.float32)) for key in ("poses", "trans"))
    betas = library.put(np.tile(motion["betas"].astype(np.float32), (poses.shape[0], 1)))
    vertices, joints = body.pose(poses, betas=betas, offsets=trans, outputs=("positions", "joints"))
    assert_close(library.get(vertices), np.load(exported("smplh-vertices.npy")))
    assert_close(library.get(joints), np.load(exported("smplh-joints.npy")))


def test_clip_forms(human: meshexport.Module, library: Library, clips: Clips) -> None:
    times = library.put(TIMES)
    result = human.animate(human.clip_names[1], times)
    assert type(result) is type(times)
    assert_close(library.get(result), clips[1])
    assert_close(library.get(human.animate(0, times)), clips[0])
    assert_close(library.get(human.animate(None, times))[-1:], np.load(exported("rest.npy")))

    each = [1, 0, 0, 1, 0]
    want = np.stack([clips[clip][i] for i, clip in enumerate(each)])
    for form in each, [human.clip_names[i] for i in each], library.put(np.array(each, np.int32)):
        assert_close(library.get(human.animate(form, times)), want)


def test_loop(human: meshexport.Module, library: Library, clips: Clips) -> None:
    duration = human.clip_durations[0]
    late = library.put(TIMES[1:3] + np.float32(duration))
    looped = library.get(human.animate(0, late, loop=True))
    assert_close(looped, clips[0][1:3])
    mixed = library.get(human.animate(0, late, loop=[False, True]))
    assert_close(mixed, np.stack([human.animate(0, duration)[0], looped[1]]))


def test_cross_fade(human: meshexport.Module, library: Library, clips: Clips) -> None:
    times, fades = library.put(TIMES), library.put(np.array([0, 1, 0, 1, 0.5], np.float32))
    got = library.get(human.animate(0, times, next_clip=1, fades=fades))
    assert_close(got[:4], np.stack([clips[i % 2][i] for i in range(4)]))
    assert min(np.abs(got[4] - clip[4]).max() for clip in clips) > 1e-3
    backwards = human.animate(0, times, next_clip=1, next_times=TIMES[::-1].tolist(), fades=1)
    assert_close(library.get(backwards), clips[1][::-1])


def test_stages_compose(human: meshexport.Module, library: Library, clips: Clips) -> None:
    names = ("rotations", "translations", "scales", "weights")
    sampled = human.run("sample", clip=1, times=library.put(TIMES), outputs=names)
    assert_close(library.get(human.pose(**dict(zip(names, sampled, strict=True)))), clips[1])
    matrices, weights = human.animate(1, library.put(TIMES), outputs=("matrices", "weights"))
    assert_close(library.get(human.run("deform", matrices=matrices, weights=weights)), clips[1])


def test_rotation_forms_agree(human: meshexport.Module, library: Library) -> None:
    vectors = np.random.default_rng(0).normal(0, 0.3, (3, len(human.joint_names), 3))
    angles = np.linalg.norm(vectors, axis=-1, keepdims=True)
    quaternions = np.concatenate([vectors / angles * np.sin(angles / 2), np.cos(angles / 2)], -1)
    cross, turn = np.cross(np.eye(3), (vectors / angles)[..., None, :]), angles[..., None]
    matrices = np.eye(3) + np.sin(turn) * cross + (1 - np.cos(turn)) * cross @ cross

    want = human.pose(quaternions.tolist())
    assert np.abs(want - human.pose()).max() > 0.01
    for form in quaternions, vectors, vectors.reshape(3, -1), matrices:
        assert_close(library.get(human.pose(library.put(form.astype(np.float32)))), want)


def test_joints_and_bounds(human: meshexport.Module, library: Library, clips: Clips) -> None:
    offsets = np.arange(15, dtype=np.float32).reshape(5, 3) / 8
    times, moves = library.put(TIMES), library.put(offsets)
    joints, bounds = human.animate(0, times, offsets=moves, outputs=("joints", "bounds"))
    moved = clips[0] + offsets[:, None]
    assert_close(library.get(bounds), np.stack([moved.min(1), moved.max(1)], 1))
    assert joints.shape == (5, len(human.joint_names), 3)
    assert_close(library.get(joints), human.animate(0, TIMES, outputs="joints") + offsets[:, None])


def test_half_precision(library: Library, clips: Clips) -> None:
    with meshexport.load(exported("half.ptx")) as model:
        got = library.get(model.animate(0, library.put(TIMES)))
    assert got.dtype == np.float16
    assert_close(got, clips[0], 1e-3)


def test_no_instances(human: meshexport.Module, library: Library) -> None:
    assert human.animate(0, library.put(TIMES[:0])).shape == (0, human.vertex_count, 3)


def test_out(human: meshexport.Module, library: Library, clips: Clips) -> None:
    out = library.put(np.zeros_like(clips[0]))
    if type(out).__module__.startswith("jax"):
        with pytest.raises(TypeError, match="cannot be written"):
            human.animate(0, TIMES.tolist(), out=out)
        return
    assert human.animate(0, TIMES.tolist(), out=out) is out
    assert_close(library.get(out), clips[0])


def test_threads(human: meshexport.Module, library: Library, clips: Clips) -> None:
    def pose(i: int) -> None:
        count = 1 + i % 5
        got = human.animate(i % 2, library.put(TIMES[:count]))
        assert_close(library.get(got), clips[i % 2][:count])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(pose, range(20)))


def test_chunks(human: meshexport.Module, clips: Clips, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_numpy, "CHUNK_BYTES", 3 * clips[0][0].nbytes)
    assert_close(human.animate(0, TIMES), clips[0])


def test_chunks_of_one(human: meshexport.Module, monkeypatch: pytest.MonkeyPatch) -> None:
    offsets = np.arange(15, dtype=np.float32).reshape(5, 3)
    want = human.animate(0, TIMES, outputs="joints") + offsets[:, None]
    monkeypatch.setattr(_numpy, "CHUNK_BYTES", 1)
    assert_close(human.animate(0, TIMES, offsets=offsets, outputs="joints"), want)


def test_copies(human: meshexport.Module, clips: Clips) -> None:
    assert_close(human.animate(0, TIMES), clips[0])
    for twin in copy.deepcopy(human), pickle.loads(pickle.dumps(human)):
        with twin:
            assert_close(twin.animate(0, TIMES), clips[0])


def test_edited_on_windows(clips: Clips) -> None:
    text = exported("humanoid.ptx").read_bytes().replace(b".param", b"/* (a .param) */ .param", 1)
    with meshexport.Module(codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n")) as model:
        assert_close(model.animate(0, TIMES), clips[0])


def test_faces(human: meshexport.Module) -> None:
    lines = [line.split() for line in exported("rest.obj").read_text().splitlines()]
    faces = [[int(c.split("/")[0]) - 1 for c in line[1:]] for line in lines if line[:1] == ["f"]]
    assert human.faces.tolist() == faces
