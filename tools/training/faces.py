"""The network and the training batches of `faces`."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from PIL import Image

from .fit import DEVICE, Batch, Times
from .network import Velocity
from .traits import TRAITS, Face, traits_of

SIDE = 128
TIMES = Times(0.9, 1.7)
VALUES = [(trait, value) for trait, values in TRAITS.items() for value in values]
"""What each number of the network's prompt input asks for. All zeros ask for nothing."""

Label = TypeVar("Label")


def network() -> Velocity:
    return Velocity([32, 64, 112, 176], places=(SIDE // 16) ** 2, prompt=len(VALUES))


def read(folder: Path) -> list[Face]:
    faces = [np.asarray(Image.open(file).convert("RGB")) for file in sorted(folder.glob("*.png"))]
    if {face.shape for face in faces} != {(SIDE, SIDE, 3)}:
        raise SystemExit(f"{folder} must hold .png files, all of {SIDE}x{SIDE} pixels")
    return faces


def labelled(faces: list[Face], rule: Callable[[Face], Label]) -> list[Label]:
    """Applies a rule to each face, on all cores."""
    with ProcessPoolExecutor() as pool:
        return list(pool.map(rule, faces, chunksize=100))


class Batches:
    """Draws faces. A quarter come with no prompt, and the rest with a random part of their traits."""

    def __init__(self, folder: Path, size: int) -> None:
        faces = read(folder)
        traits = labelled(faces, traits_of)
        self.pictures = torch.from_numpy(np.stack(faces)).to(DEVICE)
        self.prompts = torch.tensor([[pair in found.items() for pair in VALUES] for found in traits], device=DEVICE)
        self.size = size

    def __call__(self) -> Batch:
        chosen = torch.randint(len(self.pictures), [self.size], device=DEVICE)
        # A face has one value of each trait, so to drop a value is to drop its trait.
        kept = torch.rand(self.size, len(VALUES), device=DEVICE) < 0.65
        prompted = torch.rand(self.size, 1, device=DEVICE) < 0.75
        return self.pictures[chosen].permute(0, 3, 1, 2) / 127.5 - 1, (self.prompts[chosen] & kept & prompted).float()
