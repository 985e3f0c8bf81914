"""How well `photo` restores, beside classical methods. SciPy, Pillow and scikit-image degrade and score."""

import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import inpaint_biharmonic

from .command import Pixels, fmps, rounded

SIDE = 192

_ROW, _COLUMN = np.indices([SIDE, SIDE])
_SCRATCHES = (((_ROW + 2 * _COLUMN) % 97 < 9) | (abs(_ROW - 120) < 3)).astype(np.uint8) * 255


@dataclass(frozen=True)
class Task:
    name: str
    command: Sequence[object]
    noise: float
    degrade: Callable[[Pixels], Pixels]
    classical: Callable[[Pixels], Pixels] = lambda degraded: degraded


def biharmonic(picture: Pixels, mask: Pixels) -> Pixels:
    return rounded(255 * inpaint_biharmonic(picture, mask > 0, channel_axis=2))


def _resized(picture: Pixels, side: int) -> Pixels:
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC))


def _blurred(picture: Pixels) -> Pixels:
    return rounded(gaussian_filter(picture.astype(float), 2, mode="mirror", axes=(0, 1)))


TASKS = [
    Task("Upscale 4x", ["upscale"], 0, lambda x: _resized(x, SIDE // 4), lambda y: _resized(y, SIDE)),
    Task("Blur of sigma 2", ["deblur", "--sigma", 2], 0.01, _blurred),
    Task(
        "Scratches",
        ["inpaint", "--mask", _SCRATCHES],
        0,
        lambda x: np.maximum(x, _SCRATCHES[:, :, None]),
        lambda y: biharmonic(y, _SCRATCHES),
    ),
    Task("Denoise", ["denoise"], 0.1, lambda x: x),
]


def mean_psnr(truths: list[Pixels], task: Task, restore: Callable[[Pixels], Pixels]) -> float:
    scores = []
    for i, truth in enumerate(truths):
        degraded = task.degrade(truth)
        noisy = rounded(degraded + np.random.default_rng(i).normal(0, 255 * task.noise, degraded.shape))
        scores.append(peak_signal_noise_ratio(truth, restore(noisy)))
    return float(np.mean(scores))


def by_fmps(task: Task, *flags: object) -> Callable[[Pixels], Pixels]:
    return lambda degraded: fmps(*task.command, degraded, *flags)[0]


def crops(photographs: list[Pixels]) -> list[Pixels]:
    return [photograph[32 : 32 + SIDE, 32 : 32 + SIDE] for photograph in photographs]


def report(photographs: list[Pixels], model: Path) -> None:
    """The last column cuts each crop into four tiles."""
    print("| Task | Noise | Classical | Noise given | Noise estimated | The same, in tiles |")
    with tempfile.TemporaryDirectory() as small_tiles:
        shutil.copytree(model, small_tiles, dirs_exist_ok=True)
        config = Path(small_tiles) / "model.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | {"shape": [3, 128, 128]}))
        for task in TASKS:
            flags = [("--model", model, "--noise", task.noise), ("--model", model), ("--model", small_tiles)]
            ways = [task.classical, *(by_fmps(task, *some) for some in flags)]
            scores = " | ".join(f"{mean_psnr(crops(photographs), task, way):.2f}" for way in ways)
            print(f"| {task.name} | {task.noise} | {scores} |", flush=True)
