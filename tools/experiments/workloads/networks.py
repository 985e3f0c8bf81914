"""Each workload's network. Those that are not bundled have random weights."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import diffusers
import timm
import torch
from torch import Tensor, nn

from experiments.measures.command import MODELS
from fixtures.families import randomize
from fmps_export import CONVENTIONS, export_case, export_model
from training import faces, photo
from training.bundled import read_back
from training.network import Velocity


@dataclass
class Network:
    """A network that has been written to a folder."""

    call: Callable[..., Tensor]
    further: dict[str, Tensor]
    """Its inputs after the first, for a batch of 1. A time is that of t = 1/2."""


def _bundled(name: str, module: Velocity, folder: Path) -> Velocity:
    """Copies a bundled model, and reads its weights back into the module."""
    shutil.copytree(MODELS / name, folder, ignore=shutil.ignore_patterns("*.png", "*.md", "test_data_*"))
    return read_back(name, module)


def bundled_faces(folder: Path) -> Network:
    further = {"t": torch.tensor([0.5]), "prompt": torch.zeros(1, len(faces.VALUES))}
    return Network(_bundled("faces", faces.network(), folder), further)


def bundled_photo(folder: Path) -> Network:
    return Network(_bundled("photo", photo.network(), folder), {"t": torch.tensor([0.5])})


def _flow(module: nn.Module, folder: Path, further: dict[str, Tensor], **config: object) -> Network:
    randomize(module)
    export_model(module, folder, CONVENTIONS["diffusers-flow"] | config)
    return Network(lambda *inputs: module(*inputs).sample, {"t": torch.tensor([500.0]), **further})


def unet(folder: Path) -> Network:
    module = diffusers.UNet2DModel(
        block_out_channels=(64, 128, 128),
        layers_per_block=1,
        down_block_types=("DownBlock2D", "DownBlock2D", "AttnDownBlock2D"),
        up_block_types=("AttnUpBlock2D", "UpBlock2D", "UpBlock2D"),
    )
    return _flow(module, folder, {}, shape=[3, 32, 32])


def dit(folder: Path) -> Network:
    module = diffusers.DiTTransformer2DModel(
        num_attention_heads=4, attention_head_dim=48, out_channels=4, num_layers=4, num_embeds_ada_norm=10
    )
    labels = {"count": 10, "default": 3}
    return _flow(module, folder, {"label": torch.tensor([3])}, shape=[4, 32, 32], labels=labels)


def _plain(module: nn.Module, shape: list[int], folder: Path) -> Network:
    randomize(module)
    export_case(module, [{"x": torch.randn(1, *shape)}], folder)
    return Network(module, {})


def resnet(folder: Path) -> Network:
    return _plain(timm.create_model("resnet18"), [3, 224, 224], folder)


def convolutions(folder: Path) -> Network:
    """Shows what an engine's convolution does alone."""
    module = nn.Sequential(*(nn.Conv2d(64, 64, 3, padding=1, bias=False) for _ in range(8)))
    return _plain(module, [64, 64, 64], folder)
