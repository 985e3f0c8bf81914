"""A small ray tracer: three glossy balls on a tiled floor."""

import numpy as np
from numpy.typing import NDArray

from experiments.measures.command import Pixels, rounded

Vectors = NDArray[np.float64]

_BALLS = [
    ((-1.0, 0.8, 0.4), 0.8, (0.8, 0.12, 0.08)),
    ((0.95, 1.0, 1.3), 1.0, (0.1, 0.3, 0.75)),
    ((0.35, 0.42, -0.7), 0.42, (0.9, 0.65, 0.1)),
]
_LIGHT = np.array([-0.48, 0.8, -0.36])


def _dot(a: Vectors, b: Vectors) -> Vectors:
    return np.asarray((a * b).sum(axis=-1, keepdims=True))


def _hit(origin: Vectors, ray: Vectors) -> tuple[Vectors, Vectors, Vectors]:
    """Returns how far each ray goes, and the normal and the colour where it ends."""
    reach = np.where(ray[..., 1:2] < 0, origin[..., 1:2] / np.maximum(-ray[..., 1:2], 1e-9), 1e9)
    tiles = np.floor(origin + reach * ray)[..., ::2].sum(axis=-1, keepdims=True) % 2
    normal, colour = np.broadcast_to([0.0, 1, 0], ray.shape), np.where(tiles, [0.75, 0.7, 0.6], [0.16, 0.2, 0.18])
    for centre, radius, paint in _BALLS:
        along = _dot(centre - origin, ray)
        inside = radius**2 - _dot(centre - origin, centre - origin) + along**2
        length = along - np.sqrt(np.maximum(inside, 0))
        nearer = (inside > 0) & (length > 0) & (length < reach)
        reach, colour = np.where(nearer, length, reach), np.where(nearer, paint, colour)
        normal = np.where(nearer, (origin + length * ray - centre) / radius, normal)
    return reach, normal, colour


def _trace(origin: Vectors, ray: Vectors, bounces: int) -> Vectors:
    reach, normal, colour = _hit(origin, ray)
    point, mirrored = origin + np.minimum(reach, 100) * ray + 1e-4 * normal, ray - 2 * _dot(ray, normal) * normal
    lit = _hit(point, np.broadcast_to(_LIGHT, ray.shape))[0] > 100
    shade = (
        colour * (0.25 + 0.85 * lit * _dot(normal, _LIGHT).clip(0)) + 0.7 * lit * _dot(mirrored, _LIGHT).clip(0) ** 60
    )
    if bounces:
        shade = 0.85 * shade + 0.15 * _trace(point, mirrored, bounces - 1)
    sky, clear = np.array([0.8, 0.85, 0.95]) - ray[..., 1:2].clip(0) * [0.8, 0.6, 0.2], np.exp(-((reach / 22) ** 2))
    return np.asarray(clear * shade + (1 - clear) * sky)


def render(side: int) -> Pixels:
    x, y = np.meshgrid(np.linspace(-0.42, 0.42, side), np.linspace(0.18, -0.66, side))
    ray = np.stack([x, y, np.ones_like(x)], axis=-1)
    light = _trace(np.array([0, 2.0, -4.6]), ray / np.sqrt(_dot(ray, ray)), 2)
    return rounded(255 * light.clip(0) ** (1 / 2.2))
