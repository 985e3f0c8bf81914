#!/usr/bin/env python3
"""Trains one of the guides of `faces`, and writes its ONNX file. The model's card has the commands."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import nn

from training import guide_data
from training.fit import DEVICE
from training.guide_data import BatchLoss
from training.guide_networks import SIDE, Embedder, Mapper, Sketcher, Stylist
from training.parts import PARTS
from training.publish import publish_guide

RECIPES: dict[str, tuple[Callable[[], nn.Module], Callable[[Path, int], BatchLoss]]] = {
    "sketch": (Sketcher, guide_data.sketch),
    "segmentation": (partial(Mapper, len(PARTS)), guide_data.segmentation),
    "identity": (Embedder, guide_data.identity),
    "style": (Stylist, guide_data.style),
}


def train(network: nn.Module, batch_loss: BatchLoss, steps: int) -> None:
    optimiser = torch.optim.AdamW(network.to(DEVICE).parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, total_steps=steps, pct_start=0.1)
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        torch.autograd.backward(loss := batch_loss(network))
        optimiser.step()
        schedule.step()
        if step % 250 == 0:
            print(f"step {step}  loss {loss.item():.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guide", choices=RECIPES)
    parser.add_argument("pictures", type=Path, help="the folder of training faces, or for style, of photographs")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new ONNX file")
    parser.add_argument("--checkpoint", type=Path, required=True, help="a new file for the PyTorch weights")
    parser.add_argument("--steps", type=int, default=2500, help="0 only exports the checkpoint")
    parser.add_argument("--batch", type=int, default=128)
    args = parser.parse_args()
    if args.steps <= 0 and not args.checkpoint.is_file():
        parser.error(f"--steps 0 exports a checkpoint, but there is no file {args.checkpoint}")
    for file in [args.output, args.checkpoint] if args.steps > 0 else [args.output]:
        if file.exists():
            parser.error(f"{file} exists; remove it, or choose another name")
        file.parent.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(0)
    new_network, new_loss = RECIPES[args.guide]
    network = new_network()
    if args.steps > 0:
        train(network, new_loss(args.pictures, args.batch), args.steps)
        torch.save(network.cpu().state_dict(), args.checkpoint)
    network.load_state_dict(torch.load(args.checkpoint))
    publish_guide(network, None if args.guide == "style" else SIDE, args.output)


if __name__ == "__main__":
    main()
