#!/usr/bin/env python3
"""Trains one of the bundled models, and writes its model folder. Each model's card has the command."""

import argparse
import sys
from pathlib import Path

import torch

from fmps_export import ExportError, require_empty
from training import faces, photo
from training.fit import fit
from training.publish import publish

RECIPES = {"faces": faces, "photo": photo}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("pictures", type=Path, help="the folder of training pictures")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new or empty folder for the model")
    parser.add_argument("--checkpoint", type=Path, required=True, help="saved every minute; if it exists, resumed")
    parser.add_argument("--minutes", type=float, required=True, help="how long to train; 0 only exports")
    parser.add_argument("--batch", type=int, default=64)
    args = parser.parse_args()
    if args.minutes <= 0 and not args.checkpoint.is_file():
        parser.error(f"--minutes 0 exports a checkpoint, but there is no file {args.checkpoint}")
    require_empty(args.output)

    recipe = RECIPES[args.model]
    if args.minutes > 0:
        args.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        fit(recipe.network(), recipe.Batches(args.pictures, args.batch), recipe.TIMES, args.minutes, args.checkpoint)
    network = recipe.network()
    network.load_state_dict(torch.load(args.checkpoint, "cpu"))
    publish(network, args.model, args.output)


if __name__ == "__main__":
    try:
        main()
    except ExportError as error:
        sys.exit(f"train.py: {error}")
