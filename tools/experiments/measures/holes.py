"""How well `photo` fills square holes, beside a biharmonic fill."""

from itertools import product
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.metrics import peak_signal_noise_ratio

from .command import Pixels, fmps, save_grid
from .restoring import biharmonic, crops
from .scenes import scenes


def centre_hole(picture: Pixels, side: int) -> Pixels:
    return np.pad(np.full((side, side), 255, np.uint8), (len(picture) - side) // 2)


def _fills(truth: Pixels, mask: Pixels, model: Path) -> list[Pixels]:
    """Returns the picture with its hole, the biharmonic fill, and the model's."""
    holed = np.maximum(truth, mask[:, :, None])
    return [holed, biharmonic(holed, mask), *fmps("inpaint", holed, "--mask", mask, "--model", model)]


def detail(picture: Pixels, inside: Pixels) -> float:
    """Returns the strength of what a blur of sigma 1.5 removes from the brightness."""
    grey = picture.mean(axis=2)
    return float((grey - gaussian_filter(grey, 1.5))[inside > 0].std())


def report(photographs: list[Pixels], model: Path) -> None:
    """Also writes fills of drawn scenes to the model's fills.png."""
    columns = [_fills(scene, centre_hole(scene, 48), model) for scene in scenes()]
    save_grid(list(zip(*columns, strict=True)), model / "fills.png")

    print("| Hole | Detail, biharmonic | Detail, photo | PSNR, biharmonic | PSNR, photo |")
    for side in (16, 48, 96):
        details, scores = [], []
        for truth in crops(photographs):
            mask, inside = centre_hole(truth, side), centre_hole(truth, side - 8)
            fills = _fills(truth, mask, model)[1:]
            details.append([detail(fill, inside) / detail(truth, inside) for fill in fills])
            scores.append([peak_signal_noise_ratio(truth[mask > 0], fill[mask > 0]) for fill in fills])
        figures = [*(f"{d:.2f}" for d in np.median(details, axis=0)), *(f"{s:.1f}" for s in np.mean(scores, axis=0))]
        print(f"| {side} | {' | '.join(figures)} |", flush=True)


def report_large(photographs: list[Pixels], model: Path) -> None:
    """Fills four holes of each size in each large photograph, at the thirds of its sides."""
    print("| Hole | Detail: lower quartile, median, upper quartile |")
    for side in (128, 256, 500):
        details = []
        for truth in photographs:
            for row, column in product((1, 2), repeat=2):
                top, left = row * truth.shape[0] // 3 - side // 2, column * truth.shape[1] // 3 - side // 2
                mask = np.zeros(truth.shape[:2], np.uint8)
                mask[top : top + side, left : left + side] = 255
                hole = np.s_[top : top + side, left : left + side]
                fill, inside = (
                    fmps("inpaint", truth, "--mask", mask, "--model", model)[0],
                    np.pad(mask[hole][4:-4, 4:-4], 4),
                )
                details.append(detail(fill[hole], inside) / detail(truth[hole], inside))
        print(f"| {side} | {', '.join(f'{d:.2f}' for d in np.quantile(details, [0.25, 0.5, 0.75]))} |", flush=True)
