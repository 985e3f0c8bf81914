#!/usr/bin/env python3
"""Prints the figures in a bundled model's card, and writes its pictures. It runs bin/fmps."""

import argparse
from pathlib import Path

from experiments.measures import drawing, holes, restoring
from experiments.measures.command import MODELS, read_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["drawing", "restoring", "holes"], help="the first is of faces, the rest photo")
    parser.add_argument("data", type=Path, help="a folder with the folders train and test")
    parser.add_argument("--model", type=Path, help="a retrained model's folder, whose pictures are then redrawn")
    args = parser.parse_args()
    if args.what == "drawing":
        drawing.report(args.data, args.model or MODELS / "faces")
    else:
        report = restoring.report if args.what == "restoring" else holes.report
        report(read_folder(args.data / "test"), args.model or MODELS / "photo")


if __name__ == "__main__":
    main()
