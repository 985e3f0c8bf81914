#!/usr/bin/env python3
"""Draws the page's examples into site/examples, and the picture in docs/guides.md. It runs bin/fmps."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from examples import drawings, paintings, plane, scene
from experiments.measures.command import Pixels, fmps, rounded, save_grid

ROOT = Path(__file__).parents[1]


def _resized(picture: Pixels, side: int) -> Pixels:
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.LANCZOS))


def examples() -> dict[str, Pixels]:
    prompted = ("generate", "--guidance", 1.5, "--prompt")
    (face,) = fmps(*prompted, "long red hair, glasses, medium skin, no beard", "--seed", 3)
    (other,) = fmps(*prompted, "short grey hair, a beard, dark skin, glasses", "--seed", 2)
    rendered, scratches = _resized(scene.render(512), 128), drawings.scratches()
    return {
        "face": face,
        "face-mask": drawings.eyes(),
        "face-small": _resized(face, 32),
        "face-blurred": rounded(gaussian_filter(face.astype(float), (3, 3, 0), mode="mirror")),
        "face-grey": np.asarray(Image.fromarray(face).convert("L")),
        "face-other": other,
        "scene-scratched": np.where(scratches[..., 3:] > 0, np.uint8(240), rendered),
        "scene-mask": scratches,
        "scene-small": _resized(rendered, 32),
        "scene-blurred": rounded(gaussian_filter(rendered.astype(float), (2, 2, 0), mode="mirror")),
        "scene-noisy": rounded(rendered + np.random.default_rng(0).normal(0, 20, rendered.shape)),
        "strokes-tails": drawings.pigtails(),
        "strokes-round": drawings.round_hair(),
        "layout": drawings.layout(),
        "painting-night": paintings.night(),
        "painting-autumn": paintings.autumn(),
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    pictures = examples()
    for name, picture in pictures.items():
        image = Image.fromarray(picture)
        if name.startswith(("painting", "strokes")):
            image = image.quantize(32, dither=Image.Dither.NONE)
        image.save(ROOT / "site" / "examples" / f"{name}.png", optimize=True)
    plane.write(ROOT / "site" / "examples" / "plane")
    references = [("sketch", "strokes-tails"), ("sketch", "strokes-round"), ("segmentation", "layout")]
    references += [("identity", "face-other"), ("style", "painting-night")]
    rows = [
        [_resized(pictures[name], 128), *fmps("generate", f"--{guide}", pictures[name], "--count", 5)]
        for guide, name in references
    ]
    save_grid(rows, ROOT / "docs" / "guides.png")


if __name__ == "__main__":
    main()
