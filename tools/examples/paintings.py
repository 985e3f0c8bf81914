"""Paintings of short strokes that follow a flow."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from experiments.measures.command import Pixels

_SIDE = 576


def _paint(
    colours: list[str], shade: Callable[[float, float], float], angle: Callable[[float, float], float]
) -> Pixels:
    """Both functions take a place from 0 to 1. The shade picks among the colours, from 0 to 1."""
    random, canvas = np.random.default_rng(0), Image.new("RGB", (_SIDE, _SIDE), colours[1])
    brush = ImageDraw.Draw(canvas)
    for x, y in random.uniform(-0.05, 1.05, (3500, 2)):
        colour = colours[int(np.clip(shade(x, y) + random.normal(0, 0.09), 0, 0.99) * len(colours))]
        path = []
        for _ in range(7):
            path.append((x * _SIDE, y * _SIDE))
            x, y = x + 0.012 * np.cos(angle(x, y)), y + 0.012 * np.sin(angle(x, y))
        brush.line(path, colour, 9, "curve")
    return np.asarray(canvas.resize((192, 192), Image.Resampling.LANCZOS))


def night() -> Pixels:
    return _paint(
        ["#101c48", "#1c3580", "#2c56a8", "#4f86c6", "#8fb8d8", "#f2d45c"],
        lambda x, y: (
            0.42 - 0.35 * y + 0.12 * np.sin(9 * y + 5 * x) + 0.85 * np.exp(-((x - 0.7) ** 2 + (y - 0.28) ** 2) / 0.03)
        ),
        lambda x, y: np.arctan2(x - 0.7, 0.28 - y) + 0.5 * np.sin(7 * x),
    )


def autumn() -> Pixels:
    return _paint(
        ["#26402a", "#52682a", "#8c8a2c", "#c8501e", "#e8892a", "#f4bc48"],
        lambda x, y: 1.0 - y + 0.16 * np.sin(8 * x + 3 * y),
        lambda x, y: 0.7 * np.cos(8 * x + 3 * y),
    )
