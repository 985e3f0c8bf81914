"""The untrained network of the page "How it works". Its samples are points of the plane."""

import shutil
import tempfile
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from fmps_export import CONVENTIONS, export_model


class Plane(nn.Module):
    """A perceptron, which also sees waves across the plane and the time, so that it learns fine shapes soon."""

    waves: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("waves", torch.randn(3, 14) * torch.tensor([[2.0], [2.0], [3.0]]))
        self.layers = nn.Sequential(nn.Linear(32, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), nn.Linear(64, 2))

    def forward(self, x: Tensor, t: Tensor) -> Tensor:
        place = torch.cat([x.flatten(1), t[:, None]], dim=1)
        angles = place @ self.waves
        velocity: Tensor = self.layers(torch.cat([place, (t[:, None] + 0.02).log(), angles.sin(), angles.cos()], dim=1))
        return velocity[:, :, None, None]


def write(folder: Path) -> None:
    """The page needs no test case, and takes the network in one file."""
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / folder.name
        export_model(Plane(), export, CONVENTIONS["flow"] | {"shape": [2, 1, 1], "range": [-2, 2]}, batches=True)
        folder.mkdir(exist_ok=True)
        shutil.copy(export / "model.json", folder)
        onnx.save(onnx.load(export / "model.onnx"), folder / "model.onnx")
