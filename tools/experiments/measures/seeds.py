"""Counts the results that miss their condition or shift in colour, over 50 seeds a task with default settings.

Each seed has its own picture. All figures are in levels of 255.
"""

import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import binary_dilation, binary_erosion, gaussian_filter

from training.traits import traits_of

from .command import FMPS, Pixels, fmps, read, read_folder, rounded, save_grid
from .drawing import random_prompt
from .holes import centre_hole
from .restoring import biharmonic

SEEDS, SIDE = 50, 128
NOISE = 0.025 * 255  # the paper's
COLOUR_SHIFT = 3

Levels = NDArray[np.float64]


@dataclass(frozen=True)
class Outcome:
    result: Pixels
    miss: float
    """Over what is allowed, so that above 1 the condition is missed."""
    shift: float


Run = Callable[[Path, int, Pixels], Outcome]
"""Takes a model, a seed and a clean picture."""


def _shrunk(x: Levels) -> Levels:
    planes = (Image.fromarray(plane.astype(np.float32)) for plane in x.transpose(2, 0, 1))
    return np.dstack([np.asarray(p.resize((SIDE // 4, SIDE // 4), Image.Resampling.BICUBIC), float) for p in planes])


def _blurred(x: Levels) -> Levels:
    return np.asarray(gaussian_filter(x, 3, mode="mirror", axes=(0, 1)))


def _grey(x: Levels) -> Levels:
    return np.asarray(x @ [0.299, 0.587, 0.114])


def _rms(x: Levels) -> float:
    return float(np.sqrt(np.mean(x**2)))


def _tint(difference: Levels) -> float:
    """Returns the largest mean of a channel."""
    return float(np.abs(difference.reshape(-1, 3).mean(axis=0)).max())


def _off_white(face: Pixels) -> float:
    """Every true face has a white background, which shows in the top corners."""
    return _tint(255 - face[:4, [*range(4), *range(-4, 0)]].astype(float))


def _undo(task: str, operator: Callable[[Levels], Levels], model: Path, seed: int, truth: Pixels) -> Outcome:
    """Degraded again, the result must be nearer to the degraded truth than the noisy input was."""
    clean = operator(truth.astype(float))
    given = rounded(clean + np.random.default_rng(seed).normal(0, NOISE, clean.shape))
    [result] = fmps(task, given, "--model", model, "--seed", seed, *(["--sigma", 3] if task == "deblur" else []))
    return Outcome(result, _rms(operator(result.astype(float)) - clean) / NOISE, _tint(result - truth.astype(float)))


def _colorize(model: Path, seed: int, truth: Pixels) -> Outcome:
    """The brightness must be kept to within the paper's noise."""
    given = rounded(_grey(truth.astype(float)))
    [result] = fmps("colorize", given, "--model", model, "--seed", seed)
    error = _grey(result.astype(float)) - given
    return Outcome(result, _rms(error) / NOISE, _off_white(result))


def _inpaint(side: int, model: Path, seed: int, truth: Pixels) -> Outcome:
    mask = centre_hole(truth, side)
    [result] = fmps("inpaint", np.maximum(truth, mask[:, :, None]), "--mask", mask, "--model", model, "--seed", seed)
    return _judge_fill(result, truth, mask > 0)


def _biharmonic(side: int, _model: Path, _seed: int, truth: Pixels) -> Outcome:
    """A fill with no colour of its own shows how many shifts are only content that the hole hid."""
    mask = centre_hole(truth, side)
    return _judge_fill(biharmonic(truth, mask), truth, mask > 0)


def _judge_fill(result: Pixels, truth: Pixels, hole: NDArray[np.bool_]) -> Outcome:
    """The step across the hole's edge may be twice the true one, plus the noise. Colour is judged just inside it."""
    rim, beside = hole & ~binary_erosion(hole), binary_dilation(hole) & ~hole

    def seam(picture: Pixels) -> float:
        steps = [np.diff(picture.astype(float), axis=axis)[np.diff(hole, axis=axis)] for axis in (0, 1)]
        return _rms(np.concatenate(steps))

    # The true rim itself differs from what is beside it, so the nearer of the two counts.
    shift = min(_tint(result[rim].mean(axis=0) - truth[ring].mean(axis=0)) for ring in (rim, beside))
    return Outcome(result, seam(result) / (2 * seam(truth) + NOISE), shift)


def _generate(model: Path, seed: int, _: Pixels) -> Outcome:
    [result] = fmps("generate", "--model", model, "--seed", seed)
    return Outcome(result, 0, _off_white(result))


def _prompt(model: Path, seed: int, _: Pixels) -> Outcome:
    """No trait that the rules can read may contradict the prompt."""
    asked, prompt = random_prompt(random.Random(seed))
    [result] = fmps("generate", "--model", model, "--prompt", prompt, "--seed", seed)
    found = traits_of(result)
    return Outcome(result, 2 * any(found.get(t, value) != value for t, value in asked.items()), _off_white(result))


def _each(run: Run, model: Path, first: int, truths: Sequence[Pixels]) -> list[Outcome]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(partial(run, model), range(first, first + len(truths)), truths))


def _follow(guide: str, model: Path, references: Sequence[Pixels]) -> list[Outcome]:
    """The guide's distance must be at most half the mean of unguided samples'."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, reference in enumerate(references):
            Image.fromarray(reference).save(folder / f"{seed:03}.png")
        flags = ["--model", str(model), "--task", guide, "--method", "default,unguided:steps=10", "-o", f"{name}/out"]
        subprocess.run([FMPS, "eval", folder, *flags], check=True, stdout=subprocess.DEVNULL)
        guided, unguided = json.loads((folder / "out/results.json").read_text())["methods"]
        results = read_folder(folder / "out/default")
    allowed = unguided["scores"]["distance"] / 2
    misses = [record["scores"]["distance"] / allowed for record in guided["pictures"]]
    return [Outcome(result, miss, _off_white(result)) for result, miss in zip(results, misses, strict=True)]


def _crops(folder: Path) -> list[Pixels]:
    chance, files = random.Random(0), sorted(file for file in folder.iterdir() if file.suffix in (".png", ".jpg"))
    crops = []
    for seed in range(SEEDS):
        picture = read(files[seed % len(files)])
        top, left = (chance.randint(0, length - SIDE) for length in picture.shape[:2])
        crops.append(picture[top : top + SIDE, left : left + SIDE])
    return crops


def _tasks(data: Path, split: str, models: Path) -> Iterator[tuple[str, Callable[[], list[Outcome]]]]:
    faces = [read(file) for file in sorted((data / "faces" / split).glob("*.png"))[:SEEDS]]
    for model, truths, hole in (("faces", faces, SIDE // 2), ("photo", _crops(data / "photos" / split), 32)):
        runs: dict[str, Run] = {
            "inpaint": partial(_inpaint, hole),
            "upscale": partial(_undo, "upscale", _shrunk),
            "deblur": partial(_undo, "deblur", _blurred),
            "denoise": partial(_undo, "denoise", np.asarray),
        }
        runs |= (
            {"colorize": _colorize, "generate": _generate, "prompt": _prompt}
            if model == "faces"
            else {"biharmonic": partial(_biharmonic, hole)}
        )
        for task, run in runs.items():
            yield f"{model}-{task}", partial(_each, run, models / model, SEEDS * (split == "train"), truths)
    for guide in ("sketch", "segmentation", "identity", "style"):
        references = _crops(data / ("styles" if split == "test" else "photos/train")) if guide == "style" else faces
        yield f"faces-{guide}", partial(_follow, guide, models / "faces", references)


def report(data: Path, split: str, models: Path, only: Sequence[str], sheets: Path | None) -> None:
    """Each task's contact sheet has its results in the order of their seeds."""
    tasks = dict(_tasks(data, split, models))
    if unknown := set(only) - set(tasks):
        raise SystemExit(f"there is no task {unknown.pop()}; choose from {', '.join(tasks)}")
    if sheets:
        sheets.mkdir(parents=True, exist_ok=True)
    print("| Task | Misses | Worst, over what is allowed | Colour shifts | Worst, in levels |")
    for task in only or tasks:
        outcomes = tasks[task]()
        misses, shifts = np.array([[outcome.miss, outcome.shift] for outcome in outcomes]).T
        failed = [np.flatnonzero(misses > 1).tolist(), np.flatnonzero(shifts > COLOUR_SHIFT).tolist()]
        cells = [f"{len(seeds)} {seeds or ''}".strip() for seeds in failed]
        print(f"| {task} | {cells[0]} | {misses.max():.2f} | {cells[1]} | {shifts.max():.1f} |", flush=True)
        if sheets:
            results = [outcome.result for outcome in outcomes]
            save_grid([results[row : row + 10] for row in range(0, SEEDS, 10)], sheets / f"{task}.png")
