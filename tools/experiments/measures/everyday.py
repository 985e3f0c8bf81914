"""How `photo` does with no settings, on degradations that it is not told of. SciPy and Pillow make those."""

import io
import string
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import convolve, gaussian_filter

from .command import FMPS, Pixels, fmps, read, rounded

SIDE = 256

Degradation = Callable[[Pixels], Pixels]
Scores = NDArray[np.float64]


def _filtered(kernel: NDArray[np.bool_]) -> Degradation:
    return lambda x: rounded(convolve(x.astype(float), kernel[:, :, None] / kernel.sum(), mode="mirror"))


def _gaussian(sigma: float) -> Degradation:
    return lambda x: rounded(gaussian_filter(x.astype(float), sigma, mode="mirror", axes=(0, 1)))


def _noise(sigma: float) -> Degradation:
    return lambda x: rounded(x + np.random.default_rng(int(x.sum())).normal(0, 255 * sigma, x.shape))


def _jpeg(quality: int) -> Degradation:
    def compressed(picture: Pixels) -> Pixels:
        Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=quality)
        return np.asarray(Image.open(file))

    return compressed


def _resized(side: int) -> Degradation:
    return lambda x: np.asarray(Image.fromarray(x).resize((side, side), Image.Resampling.BICUBIC))


_Y, _X = np.mgrid[-3:4, -3:4]

# Each has its Gaussian's sigma, if it is one.
DEGRADATIONS: dict[str, tuple[Degradation, float | None]] = {
    "Blur of sigma 0.7": (_gaussian(0.7), 0.7),
    "Blur of sigma 2, noise of 0.01": (lambda x: _noise(0.01)(_gaussian(2)(x)), 2),
    "Blur of sigma 4": (_gaussian(4), 4),
    "Blur of sigma 1.5, JPEG quality 85": (lambda x: _jpeg(85)(_gaussian(1.5)(x)), 1.5),
    "Defocus of radius 3": (_filtered(np.hypot(_X, _Y) <= 3), None),
    "Shake of 7 pixels": (_filtered(_X // 2 == _Y), None),
    "JPEG quality 20": (_jpeg(20), None),
    "JPEG quality 50": (_jpeg(50), None),
    "JPEG quality 95": (_jpeg(95), None),
    "Noise of 0.01": (_noise(0.01), None),
    "Noise of 0.05": (_noise(0.05), None),
}


def _middle(picture: Pixels) -> Pixels:
    top, left = ((side - SIDE) // 2 for side in picture.shape[:2])
    return picture[top : top + SIDE, left : left + SIDE]


def printed_matter() -> list[Pixels]:
    """Returns pages of dense text, and codes of random squares."""
    random, pages = np.random.default_rng(1), []
    for size in (9, 11, 14, 20):
        page = Image.new("RGB", (SIDE, SIDE), "white")
        for y in range(0, SIDE, size + 2):
            line = "".join(random.choice(list(string.ascii_letters + " " * 9), 80))
            ImageDraw.Draw(page).text((0, y), line, "black", ImageFont.load_default(size))
        pages.append(np.asarray(page))
    codes = [np.kron(random.integers(2, size=(SIDE // n, SIDE // n, 1)), np.full((n, n, 3), 255)) for n in (2, 4)]
    return pages + [code.astype(np.uint8) for code in codes]


def _psnr(truths: list[Pixels], pictures: list[Pixels]) -> Scores:
    """Stops at 60 dB, so that an unchanged picture has a score."""
    errors = [np.mean((truth / 255 - picture / 255) ** 2) for truth, picture in zip(truths, pictures, strict=True)]
    return np.asarray(-10 * np.log10(np.maximum(errors, 1e-6)))


def _restored(pictures: list[Pixels], *command: object) -> list[Pixels]:
    """Passes them as PNG files, so that only their pixels tell of any compression."""
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as outputs:
        for i, picture in enumerate(pictures):
            Image.fromarray(picture).save(f"{inputs}/{i}.png")
        subprocess.run([FMPS, *map(str, command), inputs, "-o", outputs], check=True, capture_output=True)
        return [read(Path(outputs, f"{i}.png")) for i in range(len(pictures))]


def _gain(gains: Scores) -> str:
    return f"{gains.mean():+.2f}; {gains.min():+.2f}; {(gains < -0.3).sum()}"


def _dabs(truth: Pixels) -> Pixels:
    hints = np.zeros((SIDE, SIDE, 4), np.uint8)
    for y, x in np.random.default_rng(int(truth.sum())).integers(SIDE - 5, size=(50, 2)):
        hints[y : y + 5, x : x + 5] = [*truth[y : y + 5, x : x + 5].mean(axis=(0, 1)), 255]
    return hints


def report(photographs: list[Pixels], model: Path) -> None:
    truths, flags = [_middle(photograph) for photograph in photographs], ("--model", model)
    print("| Degradation | denoise | deblur | deblur, given sigma |")
    for name, (degrade, sigma) in DEGRADATIONS.items():
        inputs = [_middle(degrade(photograph)) for photograph in photographs]
        commands: list[list[object]] = [["denoise"], ["deblur"], *([["deblur", "--sigma", sigma]] if sigma else [])]
        gains = [_psnr(truths, _restored(inputs, *command, *flags)) - _psnr(truths, inputs) for command in commands]
        print(f"| {name} | {' | '.join(map(_gain, gains))} |", flush=True)

    clean = truths + printed_matter()
    for task in ("denoise", "deblur"):
        scores = _psnr(clean, _restored(clean, task, *flags))
        print(f"Clean, {task}: {scores.mean():.1f} dB, at worst {scores.min():.1f}", flush=True)

    small = [_resized(SIDE // 4)(truth) for truth in truths]
    for name, inputs in {"clean": small, "JPEG quality 75": list(map(_jpeg(75), small))}.items():
        bicubic = _psnr(truths, list(map(_resized(SIDE), inputs)))
        gains_over = _psnr(truths, _restored(inputs, "upscale", *flags)) - bicubic
        print(f"Upscaling 4x, {name}, over bicubic's {bicubic.mean():.2f}: {_gain(gains_over)}", flush=True)

    greys = [np.asarray(Image.fromarray(truth).convert("L").convert("RGB")) for truth in truths]
    coloured = [fmps("colorize", g, "--hints", _dabs(t), *flags)[0] for g, t in zip(greys, truths, strict=True)]
    print(f"Colourising with 50 dabs, over grey: {_gain(_psnr(truths, coloured) - _psnr(truths, greys))}")
