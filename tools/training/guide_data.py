"""What each guide of `faces` learns from. A `BatchLoss` draws a batch and returns a network's loss."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from . import faces, photo
from .bundled import read_back
from .fit import DEVICE
from .guide_networks import SIDE
from .parts import PARTS, nearness_of, parts_of
from .traits import PALETTE, TRAITS, Face, Paints, traits_of

BatchLoss = Callable[[nn.Module], Tensor]

_IDENTITY_CROP = np.s_[..., 28:108, 24:104]


def _chance(x: Tensor, share: float = 1) -> Tensor:
    """Returns a number for each picture: for a share of them from 0 to 1, and for the others 0."""
    draws = torch.rand(2, len(x), 1, 1, 1, device=DEVICE)
    return draws[0] * (draws[1] < share)


def _shrunk(x: Tensor) -> Tensor:
    return functional.interpolate(x, SIDE, mode="bicubic", antialias=True)


def _noisy(x: Tensor) -> Tensor:
    return x + 0.5 * _chance(x, 0.3) * torch.randn_like(x)


def _recoloured(x: Tensor) -> Tensor:
    """Mixes the colours and lays blotches over them, as guidance by a style does."""
    mix = torch.eye(3, device=DEVICE) + 0.35 * torch.randn(len(x), 3, 3, device=DEVICE)
    blotches = functional.interpolate(torch.randn(len(x), 3, 12, 12, device=DEVICE), x.shape[2:], mode="bicubic")
    tint = 0.4 * torch.randn(len(x), 3, 1, 1, device=DEVICE)
    changed = (1 - 0.7 * _chance(x)) * torch.einsum("noi,nihw->nohw", mix, x) + tint + 0.25 * _chance(x) * blotches
    return torch.where(_chance(x, 0.35) > 0, changed.clamp(-1, 1), x)


class _Faces:
    """Draws faces, and the model's estimates of them at random times, since those are what a guide is shown."""

    def __init__(self, folder: Path, batch: int) -> None:
        self.faces, self.batch = faces.read(folder), batch
        self.pictures = torch.from_numpy(np.stack(self.faces)).to(DEVICE)
        self.model = read_back("faces", faces.network()).to(DEVICE)

    @torch.no_grad()
    def draw(self) -> tuple[Tensor, Tensor, Tensor]:
        chosen = torch.randint(len(self.pictures), [self.batch], device=DEVICE)
        clean = self.pictures[chosen].permute(0, 3, 1, 2) / 127.5 - 1
        t = (1 + 1.5 * torch.randn(self.batch, 1, 1, 1, device=DEVICE)).sigmoid()
        x = clean.lerp(torch.randn_like(clean), t)
        with torch.autocast(DEVICE.type, torch.bfloat16):
            velocity = self.model(x, t.flatten(), torch.zeros(self.batch, len(faces.VALUES), device=DEVICE))
        return chosen, clean, torch.where(_chance(x, 0.2) > 0, clean, x - t * velocity)


def _part_planes(face: Face) -> NDArray[np.uint8]:
    return np.asarray(255 * (parts_of(face) == np.arange(len(PARTS))[:, None, None]), dtype=np.uint8)


def _nearness_plane(face: Face) -> NDArray[np.uint8]:
    return np.asarray(255 * nearness_of(face, parts_of(face))[None] + 0.5, dtype=np.uint8)


def _mapping(
    folder: Path, batch: int, planes_of: Callable[[Face], NDArray[np.uint8]], loss: Callable[[Tensor, Tensor], Tensor]
) -> BatchLoss:
    source = _Faces(folder, batch)
    planes = torch.from_numpy(np.stack(faces.labelled(source.faces, planes_of))).to(DEVICE)

    def batch_loss(network: nn.Module) -> Tensor:
        chosen, _, estimate = source.draw()
        return loss(network(_shrunk(_noisy(_recoloured(estimate)))), functional.avg_pool2d(planes[chosen] / 255, 2))

    return batch_loss


def segmentation(folder: Path, batch: int) -> BatchLoss:
    return _mapping(folder, batch, _part_planes, functional.cross_entropy)


def sketch(folder: Path, batch: int) -> BatchLoss:
    return _mapping(folder, batch, _nearness_plane, functional.binary_cross_entropy)


def _likeness_of(face: Face) -> list[NDArray[np.float32]]:
    """Returns what makes a face the same person's, by rule. The cut of the hair is not among it."""
    paints, traits = Paints(face), traits_of(face)
    skin, hair = (PALETTE[index] for index in (paints.skin, paints.hair))
    marks = np.where(paints.off_skin[56:100, 40:88, None] > 18, face[56:100, 40:88] - 128.0, 0)
    worn = [traits.get(trait) == value for trait in ("eyewear", "beard") for value in TRAITS[trait]]
    return [np.float32(x).ravel() for x in (skin, hair, marks.reshape(11, 4, 12, 4, 3).mean((1, 3)), np.array(worn))]


def identity(folder: Path, batch: int) -> BatchLoss:
    """Makes two faces' vectors as alike as the faces are by rule. Telling each face from all others would leave
    local minima for guidance, and would fix the haircut."""
    source = _Faces(folder, batch)
    kinds = [torch.from_numpy(np.stack(kind)) for kind in zip(*faces.labelled(source.faces, _likeness_of), strict=True)]
    evened = [(kind - kind.mean(0)) / kind.var(0).sum().sqrt() for kind in kinds]
    likenesses = functional.normalize(torch.cat(evened, dim=1)).to(DEVICE)

    def batch_loss(network: nn.Module) -> Tensor:
        chosen, clean, estimate = source.draw()
        moved = clean.roll(torch.randint(-3, 4, [2]).tolist(), (2, 3))
        vectors = network(_shrunk(_noisy(torch.cat([moved, estimate])[_IDENTITY_CROP])))
        wanted = likenesses[chosen.repeat(2)]
        return functional.mse_loss(vectors[:batch] @ vectors.T, wanted[:batch] @ wanted.T)

    return batch_loss


def style(folder: Path, batch: int) -> BatchLoss:
    """Makes the distance between two photographs' Gram matrices that between their colours (sliced Wasserstein)."""
    photos = [np.asarray(picture.resize((16, 16))) for picture in photo.read(folder)]
    pictures = torch.from_numpy(np.stack(photos)).permute(0, 3, 1, 2).to(DEVICE) / 127.5 - 1
    directions = functional.normalize(torch.randn(24, 3, device=DEVICE))
    directions -= 0.4 * directions.mean(1, keepdim=True)  # Hue counts for more than brightness.

    def batch_loss(network: nn.Module) -> Tensor:
        # Flowers have few colours, so the channels are shuffled and the pictures faded.
        x = pictures[torch.randint(len(pictures), [batch], device=DEVICE)]
        x = x[torch.arange(batch)[:, None], torch.rand(batch, 3).argsort()]
        x = x.lerp(x.mean(1, keepdim=True), 0.6 * _chance(x)).clamp(max=0.79)
        quantiles = (directions @ x.flatten(2)).sort().values.flatten(1)
        wanted = torch.pdist(quantiles) / quantiles.shape[1] ** 0.5
        places = network(x).flatten(2)
        found = torch.pdist((places @ places.mT).flatten(1)) / places.shape[2]
        return torch.mean(((found - 4 * wanted) / (wanted + 0.1)).square())

    return batch_loss
