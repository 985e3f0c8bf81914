"""The small networks that guide `faces`. They take pictures in [-1, 1]."""

from torch import Tensor, nn
from torch.nn import functional

SIDE = 64
"""The side of their input, but for that of style, which takes any size."""


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    """The exporter folds the normalisation into the convolution."""
    convolution = nn.Conv2d(inputs, outputs, 2 + stride, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.SiLU())


class Mapper(nn.Module):
    """A U-Net that gives each pixel some logits."""

    def __init__(self, logits: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(3, 24, 2), _layer(24, 24))
        self.middle = nn.Sequential(_layer(24, 48, 2), _layer(48, 48))
        self.coarse = nn.Sequential(_layer(48, 64, 2), _layer(64, 64), _layer(64, 64), nn.Conv2d(64, 4 * 48, 1))
        self.middle_up = nn.Sequential(_layer(48, 48), nn.Conv2d(48, 4 * 24, 1))
        self.fine_up = nn.Sequential(_layer(24, 24), nn.Conv2d(24, 4 * logits, 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        middle = self.middle(fine)
        x = self.middle_up(middle + functional.pixel_shuffle(self.coarse(middle), 2))
        return functional.pixel_shuffle(self.fine_up(fine + functional.pixel_shuffle(x, 2)), 2)


class Sketcher(Mapper):
    """Says how near each pixel is to a line, from 0 to 1."""

    def __init__(self) -> None:
        super().__init__(1)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x).sigmoid()


class Embedder(nn.Module):
    """Gives a face a vector of length 1."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(_layer(3, 24, 2), _layer(24, 48, 2), _layer(48, 48), _layer(48, 64, 2), _layer(64, 64, 2)),
            *(nn.Flatten(), nn.Linear(64 * (SIDE // 16) ** 2, 96), nn.SiLU(), nn.Linear(96, 24)),
        )

    def forward(self, x: Tensor) -> Tensor:
        return functional.normalize(self.layers(x))


class Stylist(nn.Module):
    """Describes each pixel's colour. Flat areas thus stay flat under guidance.

    White paper is left out, so that a face need not grow over it. The rest is scaled to make up for that.
    """

    def __init__(self) -> None:
        super().__init__()
        self.describe = nn.Sequential(nn.Conv2d(3, 32, 1), nn.SiLU(), nn.Conv2d(32, 12, 1), nn.Tanh())

    def forward(self, x: Tensor) -> Tensor:
        painted = (x.amin(1, keepdim=True) < 0.8).float()
        features: Tensor = self.describe(x)
        return features * painted * (painted.mean((2, 3), keepdim=True) + 1e-3).rsqrt()
