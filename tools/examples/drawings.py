"""What a person would draw: rough strokes, a map of parts, and masks. Places are in 128ths of the side."""

import numpy as np
from PIL import Image, ImageDraw

from experiments.measures.command import Pixels

Points = list[tuple[float, float]]


def _arc(x: float, y: float, width: float, height: float, start: int = 0, end: int = 360) -> Points:
    return [(x + width * np.cos(a), y + height * np.sin(a)) for a in np.radians(np.arange(start, end + 1, 20))]


def _strokes(*paths: Points) -> Pixels:
    random, paper = np.random.default_rng(0), Image.new("RGB", (1024, 1024), "white")
    for path in paths:
        shaky = 8 * (np.array(path) + random.normal(0, 0.6, (len(path), 2)))
        ImageDraw.Draw(paper).line(shaky.ravel().tolist(), "#222222", 14, "curve")
    return np.asarray(paper.resize((384, 384), Image.Resampling.LANCZOS))


def pigtails() -> Pixels:
    tail: Points = [(34, 34), (22, 28), (12, 36), (7, 60), (15, 84), (24, 64), (32, 48)]
    return _strokes(tail, [(128 - x, y) for x, y in tail], _arc(64, 50, 32, 32, 180), _arc(64, 70, 28, 38, 0, 180))


def round_hair() -> Pixels:
    return _strokes(
        _arc(64, 52, 54, 48, 120, 420), _arc(49, 68, 12, 9), _arc(79, 68, 12, 9), _arc(64, 76, 26, 32, 20, 160)
    )


def layout() -> Pixels:
    picture = Image.new("RGB", (384, 384), "white")
    brush = ImageDraw.Draw(picture)
    brush.rounded_rectangle((70, 36, 314, 366), 120, "#643214", corners=(True, True, False, False))
    brush.rectangle((134, 290, 250, 384), "white")
    brush.ellipse((106, 116, 278, 328), "#f0b478")
    for left in (114, 198):
        brush.ellipse((left, 178, left + 72, 232), "#1e64ff")
    return np.asarray(picture)


def _mask(width: int, *paths: Points) -> Pixels:
    mask = Image.new("RGBA", (128, 128))
    for path in paths:
        ImageDraw.Draw(mask).line(path, "white", width, "curve")
    return np.asarray(mask)


def eyes() -> Pixels:
    return _mask(28, [(30, 67), (98, 67)])


def scratches() -> Pixels:
    return _mask(4, [(6, 20), (50, 52), (88, 62), (124, 100)], [(96, 6), (78, 70), (40, 122)])
