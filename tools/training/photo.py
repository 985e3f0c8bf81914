"""The network and the training batches of `photo`.

The photographs are mostly of flowers: saturated, soft, and with few straight lines. Each batch is
altered so that the prior suits other subjects too.
"""

import math
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from .fit import DEVICE, Batch, Times
from .network import Velocity

SIDE = 128
TIMES = Times(-0.5, 1.7)

_SIZE = (288, 192)
_SCALES = (1, 0.8, 0.67, 0.5)
"""Smaller copies are sharper, and have lost their JPEG blocks."""


def network() -> Velocity:
    return Velocity([48, 96, 128, 160])


def read(folder: Path) -> list[Image.Image]:
    photos = [Image.open(file).convert("RGB") for file in sorted(folder.glob("*.jpg"))]
    if not photos:
        raise SystemExit(f"{folder} holds no .jpg files")
    return photos


class Batches:
    """Draws crops of the photographs, at several scales."""

    def __init__(self, folder: Path, size: int) -> None:
        photos = [p.transpose(Image.Transpose.TRANSPOSE) if p.height > p.width else p for p in read(folder)]
        self.copies = [_scaled(photos, scale) for scale in _SCALES]
        self.size = size
        self.pixels = torch.arange(SIDE, device=DEVICE)
        self.luma = torch.tensor([0.299, 0.587, 0.114], device=DEVICE)[:, None, None]

    def __call__(self) -> Batch:
        x = self._recoloured(self._crops())
        x = x.lerp(x.roll(1, 0), self._shapes() * self._chance(0.12))
        x = x * (1 + self._texture() * self._chance(0.3))
        x = x + self._grain() * self._chance(0.15)
        return x.clamp(0, 1) * 2 - 1, None

    def _uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return low + (high - low) * torch.rand(self.size, channels, 1, 1, device=DEVICE)

    def _log_uniform(self, low: float, high: float) -> Tensor:
        return self._uniform(math.log(low), math.log(high)).exp()

    def _chance(self, probability: float) -> Tensor:
        return self._uniform(0, 1) < probability

    def _crops(self) -> Tensor:
        def pick(choices: int) -> Tensor:
            return torch.randint(choices, [math.ceil(self.size / len(self.copies)), 1, 1], device=DEVICE)

        def span(length: int) -> Tensor:
            return pick(length - SIDE + 1) + self.pixels

        crops = [photos[pick(len(photos)), span(photos.shape[1]).mT, span(photos.shape[2])] for photos in self.copies]
        x = torch.cat(crops)[: self.size].permute(0, 3, 1, 2) / 255
        x = torch.where(self._chance(0.5), x.flip(2), x)
        x = torch.where(self._chance(0.5), x.flip(3), x)
        return torch.where(self._chance(0.5), x.mT, x)

    def _recoloured(self, x: Tensor) -> Tensor:
        order = self._uniform(0, 1, channels=3).argsort(dim=1).expand_as(x)
        x = torch.where(self._chance(0.5), x.gather(1, order), x)
        grey = (x * self.luma).sum(dim=1, keepdim=True)
        x = grey.lerp(x, self._uniform(0.15, 1.15).clamp(max=1) * self._chance(0.96))
        black, white = self._uniform(-0.15, 0.2).clamp(min=0), self._uniform(0.65, 1.4).clamp(max=1)
        tint = 1 + self._uniform(-0.1, 0.1, channels=3) * self._chance(0.5)
        return black.lerp(white, x.clamp(min=0) ** self._log_uniform(0.6, 1.2)) * tint

    def _axes(self) -> tuple[Tensor, Tensor]:
        """Returns each pixel's place along two turned axes, which are often nearly upright."""
        angle = self._uniform(0, math.pi) * torch.where(self._chance(0.5), 0.02, 1)
        y, x = self.pixels[:, None] - SIDE / 2, self.pixels - SIDE / 2
        return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()

    def _shapes(self) -> Tensor:
        """Returns masks of bars and grids, as on things that people build."""
        softness, mask = self._uniform(0.8, 1.6), torch.ones((), device=DEVICE)
        for along in self._axes():
            period = self._log_uniform(5, 200)
            from_middle = ((along / period + self._uniform(0, 1)) % 1 - 0.5).abs() * period
            mask = mask * ((self._uniform(0.1, 0.48) * period - from_middle) / softness + 0.5).clamp(0, 1)
        return mask

    def _texture(self) -> Tensor:
        """Returns Gaussian fields of random fineness and direction, like sand, water or wood."""
        across, along = (torch.fft.ifftshift(axis, dim=(2, 3)) / SIDE for axis in self._axes())
        length = self._log_uniform(1.5, 12)
        falloff = 1 + (across * length) ** 2 + (along * length * self._log_uniform(1, 6)) ** 2
        white = torch.randn(self.size, 1, SIDE, SIDE, device=DEVICE)
        field: Tensor = torch.fft.ifft2(torch.fft.fft2(white) * falloff ** self._uniform(-1.2, -0.6)).real
        field = field / field.std(dim=(2, 3), keepdim=True) * self._log_uniform(0.02, 0.25)
        return torch.where(self._chance(0.5), field.mT, field)

    def _grain(self) -> Tensor:
        noise = torch.randn(self.size, 4, SIDE, SIDE, device=DEVICE)
        return (noise[:, :1] + noise[:, 1:] * self._uniform(0, 0.5)) * self._log_uniform(0.002, 0.012)


def _scaled(photos: list[Image.Image], scale: float) -> Tensor:
    """Returns [photos, rows, columns, RGB]. Rows that a crop lacks are mirrored in."""
    width, height = round(_SIZE[0] * scale), round(_SIZE[1] * scale)
    scaled = np.stack([np.asarray(ImageOps.fit(p, (width, height), Image.Resampling.LANCZOS)) for p in photos])
    padded = np.pad(scaled, [(0, 0), (0, max(SIDE - height, 0)), (0, 0), (0, 0)], mode="reflect")
    return torch.from_numpy(padded).to(DEVICE)
