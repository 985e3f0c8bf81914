"""The velocity network that the bundled models share.

Its convolutional part has no normalisation. So a pixel depends only on its surroundings, which
tiling needs, and every activation fuses into a convolution.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

EMBEDDING = 64
"""The width of the vector that carries the time and the prompt."""

DATA_VARIANCE = 0.25

Layer = TypeVar("Layer", bound=nn.Module)


def _zeroed(layer: Layer) -> Layer:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class Modulation(nn.Module):
    """Scales and shifts each channel by what the embedding says."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.linear = _zeroed(nn.Linear(EMBEDDING, 2 * channels))

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        scale, shift = self.linear(embedding)[:, :, None, None].chunk(2, dim=1)
        return torch.addcmul(shift, x, 1 + scale)


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.modulation = Modulation(channels)
        self.second = _zeroed(nn.Conv2d(channels, channels, 3, padding=1, bias=False))

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        hidden = self.modulation(self.first(functional.silu(x)), embedding)
        change: Tensor = self.second(functional.silu(hidden))
        return x + change


class Attention(nn.Module):
    """Lets every place see every other. It learns a vector for each, so the picture's size is fixed."""

    HEADS = 4

    def __init__(self, channels: int, places: int) -> None:
        super().__init__()
        self.position = nn.Parameter(torch.zeros(1, places, channels))
        self.norm = nn.LayerNorm(channels)
        self.project = nn.Linear(channels, 3 * channels)
        self.out = _zeroed(nn.Linear(channels, channels))

    def forward(self, x: Tensor) -> Tensor:
        tokens = x.flatten(2).transpose(1, 2) + self.position
        q, k, v = self.project(self.norm(tokens)).unflatten(2, (3, self.HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        result: Tensor = tokens + self.out(mixed)
        return result.transpose(1, 2).reshape(x.shape)


class Velocity(nn.Module):
    """A U-Net that halves the picture once for each of its widths.

    `places`, if given, adds attention over that many pixels of the lowest level. `prompt` is the
    length of a third input.
    """

    frequencies: Tensor

    def __init__(self, widths: Sequence[int], *, places: int = 0, prompt: int = 0) -> None:
        super().__init__()
        self.register_buffer("frequencies", 2.0 ** torch.arange(-3, 3), persistent=False)
        self.condition = nn.Linear(2 * len(self.frequencies) + prompt, 2 * EMBEDDING)
        self.embed = nn.Linear(2 * EMBEDDING, EMBEDDING)
        self.stem = nn.Conv2d(12, widths[0], 3, padding=1)
        self.descent = nn.ModuleList(Residual(width) for width in widths)
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 2, stride=2) for fine, coarse in pairwise(widths))
        self.middle = Attention(widths[-1], places) if places else nn.Identity()
        self.up = nn.ModuleList(nn.Conv2d(coarse, 4 * fine, 1) for fine, coarse in pairwise(widths))
        self.ascent = nn.ModuleList(Residual(width) for width in widths)
        self.gain = Modulation(widths[0])
        self.head = _zeroed(nn.Conv2d(widths[0], 12, 3, padding=1))

    def forward(self, x: Tensor, t: Tensor, prompt: Tensor | None = None) -> Tensor:
        """Returns a Gaussian prior's velocity, plus what the U-Net finds wrong with it."""
        embedding = self._embedding(t, prompt)
        t = t[:, None, None, None]
        variance = path_variance(t)
        gaussian = (t - (1 - t) * DATA_VARIANCE) / variance * x
        return gaussian + self._correction(x * variance.rsqrt(), embedding) * (DATA_VARIANCE / variance).sqrt()

    def _embedding(self, t: Tensor, prompt: Tensor | None) -> Tensor:
        with torch.autocast(t.device.type, enabled=False):
            angles = ((t + 0.004) / (1.02 - t)).log()[:, None] * self.frequencies
            features = torch.cat([angles.sin(), angles.cos(), *([] if prompt is None else [prompt])], dim=1)
            return functional.silu(self.embed(functional.silu(self.condition(features))))

    def _correction(self, x: Tensor, embedding: Tensor) -> Tensor:
        x = self.descent[0](self.stem(functional.pixel_unshuffle(x, 2)), embedding)
        skips = []
        for level, down in enumerate(self.down):
            skips.append(x)
            x = self.descent[level + 1](down(x), embedding)
        x = self.ascent[-1](self.middle(x), embedding)
        for level in reversed(range(len(skips))):
            x = self.ascent[level](skips[level] + functional.pixel_shuffle(self.up[level](x), 2), embedding)
        return functional.pixel_shuffle(self.head(self.gain(x, embedding)), 2)

    def hidden_matrices(self) -> list[Tensor]:
        """Returns the weights that map features to features."""
        parts = [self.descent, self.down, self.middle, self.up, self.ascent]
        named = [pair for part in parts for pair in part.named_parameters()]
        return [p for name, p in named if name.endswith("weight") and p.ndim > 1 and "modulation" not in name]


def path_variance(t: Tensor) -> Tensor:
    """Returns the variance of (1 - t) x₀ + t ε."""
    return (1 - t) ** 2 * DATA_VARIANCE + t**2
