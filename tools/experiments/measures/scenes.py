"""Small scenes that a script draws, so that the card of `photo` needs nobody's photographs."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

from .command import Pixels, rounded

SIDE = 128

Levels = NDArray[np.float64]

_FINE = 4 * SIDE
_Y, _X = np.indices([_FINE, _FINE]) / _FINE


def _clouds(random: np.random.Generator, sigma: float | tuple[float, float]) -> Levels:
    field: Levels = gaussian_filter(random.normal(size=_X.shape), sigma, mode="wrap")
    return field / float(field.std())


def _mix(first: tuple[int, int, int], second: tuple[int, int, int], share: Levels) -> Levels:
    return np.asarray(np.add(first, np.subtract(second, first) * share[:, :, None]))


def _pebbles(random: np.random.Generator) -> Levels:
    levels = np.full((_FINE, _FINE, 3), 45.0)
    for x, y, across, down, light, warmth in random.random([1500, 6]):
        u, v = (_X - x) / (0.015 + 0.02 * across), (_Y - y) / (0.015 + 0.02 * down)
        inside = u * u + v * v < 1
        shade = 0.45 + 0.55 * np.sqrt(1 - u[inside] ** 2 - v[inside] ** 2) - 0.15 * (u[inside] + v[inside])
        levels[inside] = shade[:, None] * (110 + 90 * light + warmth * np.array([20, 0, -25]))
    return levels


def _grass(random: np.random.Generator) -> Levels:
    picture = Image.new("RGB", (_FINE, _FINE), (30, 45, 20))
    for x, y, lean, light in random.random([9000, 4]):
        root = (x * _FINE, y * (_FINE + 40))
        colour = (int(45 + 100 * light), int(75 + 100 * light), int(25 + 45 * light))
        ImageDraw.Draw(picture).line([root, (root[0] + 40 * lean - 15, root[1] - 36)], colour, width=3)
    return np.asarray(picture, dtype=float)


def _wood(random: np.random.Generator) -> Levels:
    rings = (22 * _Y + 0.35 * _clouds(random, (25, 90))) % 1
    return _mix((190, 140, 90), (135, 85, 50), rings**2 + 0.15 * _clouds(random, (1.5, 20)))


def _sea(random: np.random.Generator) -> Levels:
    water = _mix((40, 85, 110), (120, 160, 180), 0.3 + 0.25 * _clouds(random, (2, 9)))
    sky = _mix((120, 165, 215), (215, 225, 230), 2 * _Y + 0.08 * _clouds(random, (12, 35)))
    return np.where(_Y[:, :, None] < 0.45, sky, water)


def _grain(random: np.random.Generator) -> Levels:
    return _mix((70, 90, 150), (235, 170, 120), _Y) + random.normal(0, 24, (_FINE, _FINE, 3))


def _bricks(random: np.random.Generator) -> Levels:
    row, down = np.divmod(11 * _Y, 1)
    column, across = np.divmod(5 * _X + row % 2 / 2, 1)
    tone = random.random([12, 7])[row.astype(int), column.astype(int)] + 0.3 * _clouds(random, 2)
    return np.where(((down < 0.15) | (across < 0.07))[:, :, None], 185, _mix((130, 60, 45), (170, 90, 65), tone))


def scenes() -> list[Pixels]:
    painters: list[Callable[[np.random.Generator], Levels]] = [_pebbles, _grass, _wood, _sea, _grain, _bricks]
    fine = [paint(np.random.default_rng(0)) for paint in painters]
    return [rounded(levels.reshape(SIDE, 4, SIDE, 4, 3).mean(axis=(1, 3))) for levels in fine]
