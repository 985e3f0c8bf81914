"""Jobs that grow in one way each. Where a real network would take hours on a CPU, a tiny one stands in."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from .command import FMPS

Job = Callable[[Path, int], list[object]]
"""Writes the files for a job of some size into a folder, and returns the command's arguments."""


def _model(folder: Path, widths: list[int], **settings: object) -> Path:
    """Writes a chain of 1x1 convolutions, from three channels through those widths and back."""
    nodes, weights, last, chance = [], [], "x", np.random.default_rng(0)
    for i, (before, after) in enumerate(zip([3, *widths], [*widths, 3], strict=True)):
        weights.append(numpy_helper.from_array(chance.random((after, before, 1, 1), np.float32) / before, f"w{i}"))
        nodes.append(helper.make_node("Conv", [last, f"w{i}"], [f"c{i}"]))
        nodes.append(helper.make_node("Tanh", [f"c{i}"], [last := f"t{i}"]))
    x, t, v = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n"] if name == "t" else ["n", 3, "rows", "columns"])
        for name in ("x", "t", last)
    )
    graph = helper.make_graph(nodes, "chain", [x, t], [v], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)]), folder / "model.onnx")
    config = {"format": 1, "name": "chain", "velocity": "model.onnx", "shape": [3, 4, 4], "prediction": "velocity"}
    (folder / "model.json").write_text(
        json.dumps(config | {"time": {"noise": 1, "data": 0}, "range": [-1, 1]} | settings)
    )
    return folder


def _tiled(folder: Path) -> list[object]:
    return ["--model", _model(folder, [], shape=[3, 512, 512], tiles={"multiple": 1, "margin": 16}), "--steps", 2]


def _grain(folder: Path, side: int) -> Path:
    levels = np.random.default_rng(0).integers(100, 140, (side, side, 3), np.uint8)
    Image.fromarray(levels).save(folder / "in.jpg", quality=90)
    return folder / "in.jpg"


def _photograph(folder: Path, megapixels: int) -> list[object]:
    return ["denoise", _grain(folder, int(1000 * megapixels**0.5))]


def _large_picture(folder: Path, megapixels: int) -> list[object]:
    return [*_photograph(folder, megapixels), *_tiled(folder)]


def _specks(folder: Path, count: int) -> list[object]:
    mask = np.zeros((3000, 3000), np.uint8)
    for row, column in np.random.default_rng(0).integers(0, 2996, (count, 2)):
        mask[row : row + 4, column : column + 4] = 255
    Image.fromarray(mask).save(folder / "mask.png")
    return ["inpaint", _grain(folder, 3000), "--mask", folder / "mask.png", *_tiled(folder)]


def _nodes(folder: Path, count: int) -> list[object]:
    return ["colorize", _grain(folder, 4), "--model", _model(folder, [4] * (count // 2 - 1)), "--steps", 2]


def _weights(folder: Path, megabytes: int) -> list[object]:
    return ["generate", "--model", _model(folder, [1580] * (megabytes // 10 + 1)), "--steps", 2]


JOBS: list[tuple[str, int, Job]] = [
    ("Megapixels, denoised by `photo`", 2, _photograph),
    ("Megapixels, by a tiny network", 10, _large_picture),
    ("Holes in 9 megapixels, by a tiny network", 100, _specks),
    ("Steps of `faces`", 30, lambda _, steps: ["generate", "--steps", steps]),
    ("Results of `faces`", 4, lambda _, count: ["generate", "--count", count]),
    ("Nodes, forward and backward", 3000, _nodes),
    ("Megabytes of weights", 100, _weights),
]


def _measure(job: Job, size: int) -> str:
    """The first run fills the driver's cache of shaders, and the second counts."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["time", "-f", "%e %M", "-o", folder / "time", FMPS, *job(folder, size), "-o", folder / "out.png"]
        for _ in range(2):
            subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        seconds, kibibytes = map(float, (folder / "time").read_text().split())
    return f"{size:,}: {seconds:.1f} s, {kibibytes * 1024 / 1e6:,.0f} MB"


def report() -> None:
    print("| What grows | Usual | Ten times that |\n|---|---|---|")
    for name, usual, job in JOBS:
        print(f"| {name} | {_measure(job, usual)} | {_measure(job, 10 * usual)} |", flush=True)
