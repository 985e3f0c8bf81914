#!/usr/bin/env python3
"""Writes the benchmark's networks, inputs and expected outputs to a new folder."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from experiments.workloads import answers, networks
from experiments.workloads.plain import write_fixed, write_plain

WORKLOADS: dict[Callable[[Path], networks.Network], dict[str, list[int]]] = {
    networks.bundled_faces: {"faces": [1, 3, 128, 128], "faces, batch 4": [4, 3, 128, 128]},
    networks.bundled_photo: {
        "photo, 128x128": [1, 3, 128, 128],
        "photo, batch 4": [4, 3, 128, 128],
        "photo, 512x512": [1, 3, 512, 512],
    },
    networks.unet: {"U-Net": [1, 3, 32, 32]},
    networks.dit: {"DiT": [1, 4, 32, 32]},
    networks.resnet: {"ResNet-18": [1, 3, 224, 224]},
    networks.convolutions: {"Convolutions alone": [1, 64, 64, 64]},
}


def describe(name: str, network: networks.Network, shape: list[int], folder: Path) -> dict[str, object]:
    """Writes a workload's files, and returns its entry in the list; see Workload in bench/src/workload.ts."""
    prefix = "x".join(map(str, shape))

    def save(role: str, tensor: Tensor) -> str:
        tensor.detach().float().numpy().tofile(folder / (file := f"{prefix}-{role}.f32"))
        return file

    # The samples of a batch share their condition, and so their start.
    inputs = {key: torch.cat(shape[0] * [t]) for key, t in {"x": torch.randn(1, *shape[1:]), **network.further}.items()}
    x, *further = inputs.values()

    def call(sample: Tensor) -> Tensor:
        return network.call(sample, *further)

    with FlopCounterMode(display=False) as counter:
        output = call(x)
    is_flow = "t" in inputs
    fixed, plain = folder / f"{prefix}-fixed.onnx", folder / f"{prefix}-plain.onnx"
    write_fixed(folder / "model.onnx", {key: list(t.shape) for key, t in inputs.items()}, fixed)
    write_plain(fixed, plain)
    return {
        "name": name,
        "folder": folder.name,
        "isFlow": is_flow,
        "flops": counter.get_total_flops(),
        "fixed": fixed.name,
        "plain": plain.name,
        "weights": [file.name for file in folder.glob("model.onnx.data")],
        "inputs": [
            {"name": key, "shape": list(t.shape), "whole": not t.is_floating_point(), "file": save(key, t)}
            for key, t in inputs.items()
        ],
        "forward": save("forward", output),
        "guided": save("guided", (answers.guided_step if is_flow else answers.gradient)(call, x)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    root, entries = parser.parse_args().folder, []
    if root.exists():
        parser.error(f"{root} exists; remove it, or choose another folder")
    for build, shapes in WORKLOADS.items():
        torch.manual_seed(0)
        network = build(folder := root / build.__name__)
        entries += [describe(name, network, shape, folder) for name, shape in shapes.items()]
    (root / "workloads.json").write_text(json.dumps(entries, indent=2))


if __name__ == "__main__":
    main()
