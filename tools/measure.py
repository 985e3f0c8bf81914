#!/usr/bin/env python3
"""Prints the figures in a bundled model's card, and writes its pictures. It runs bin/fmps."""

import argparse
from pathlib import Path

from experiments.measures import drawing, everyday, holes, restoring
from experiments.measures.command import MODELS, read_folder

# Each has the folder of its pictures.
OF_PHOTO = {
    "restoring": (restoring.report, "test"),
    "everyday": (everyday.report, "test"),
    "holes": (holes.report, "test"),
    "large-holes": (holes.report_large, "large"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["drawing", *OF_PHOTO], help="the first is of faces, the rest of photo")
    parser.add_argument("data", type=Path, nargs="+", help="folders with the folders train, and test or large")
    parser.add_argument("--model", type=Path, help="a retrained model's folder, whose pictures are then redrawn")
    args = parser.parse_args()
    if args.what == "drawing":
        drawing.report(args.data[0], args.model or MODELS / "faces")
    else:
        report, part = OF_PHOTO[args.what]
        report([picture for data in args.data for picture in read_folder(data / part)], args.model or MODELS / "photo")


if __name__ == "__main__":
    main()
