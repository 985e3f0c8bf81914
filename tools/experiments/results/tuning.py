"""Finds a method's best settings on the training pictures. Ours go through the same search as the others."""

import math
from collections.abc import Sequence

from .trials import Bench, Row, Trial

LADDERS: dict[str, list[float]] = {
    "strength": [m * 10.0**e for e in range(-3, 5) for m in (1, 2, 4)],
    "shift": [0.125, 0.25, 0.5, 1, 2, 3, 5, 8],
    "start": [0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1],
    "texture": [0, 0.3, 0.5, 0.7, 1],
}

Settings = dict[str, float]

_ROUNDS = 8


def most_oddness(task: str) -> float:
    """By eye, faces have blotches above this. A style's colours alone make a face odder."""
    return 1.25 if task == "style" else 1.1


def merit(trial: Trial, row: Row) -> float:
    """A guide's distance can always be lowered by ruining the face, so that counts heavily against it."""
    if not (scores := row["scores"]):
        return -math.inf
    if trial.is_linear:
        return float(scores["psnr"])
    return -math.log(scores["distance"]) - 30 * max(float(scores["oddness"]) - most_oddness(trial.task), 0)


def label(method: str, settings: Settings) -> str:
    return ":".join([method, *(f"{key}={value:g}" for key, value in settings.items())])


def tune(bench: Bench, trial: Trial, method: str, settings: Settings, free: Sequence[str]) -> Settings:
    """Moves each free setting a rung up or down its ladder, for as long as that helps.

    Each round tries every single move, and then all that helped together.
    """

    def merits(candidates: list[Settings]) -> list[float]:
        return [merit(trial, row) for row in bench.rows(trial, "train", [label(method, c) for c in candidates])]

    for _ in range(_ROUNDS):
        moves = [{key: value} for key in free for value in _neighbours(LADDERS[key], settings[key])]
        here, *there = merits([settings, *(settings | move for move in moves)])
        if here == -math.inf and max(there) == -math.inf and "strength" in free:
            settings = settings | {"strength": settings["strength"] / 10}
            continue
        better = sorted((pair for pair in zip(there, moves, strict=True) if pair[0] > here + 0.01), key=lambda p: p[0])
        if not better:
            break
        candidates = [settings | better[-1][1], settings | {k: v for _, move in better for k, v in move.items()}]
        single, joint = merits(candidates)
        settings = candidates[joint > single]
    return settings


def _neighbours(ladder: list[float], value: float) -> list[float]:
    return [rung for rung in ladder if rung < value / 1.01][-1:] + [rung for rung in ladder if rung > value * 1.01][:1]
