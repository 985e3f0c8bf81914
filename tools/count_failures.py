#!/usr/bin/env python3
"""Counts the seeds that miss their condition or shift in colour, with default settings. It runs bin/fmps."""

import argparse
from pathlib import Path

from experiments.measures import seeds
from experiments.measures.command import MODELS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with faces, photos and styles, as for make_results.py")
    parser.add_argument("tasks", nargs="*", help="such as faces-deblur; the default is all")
    parser.add_argument("--split", choices=["train", "test"], default="test", help="tune only on the first")
    parser.add_argument("--models", type=Path, default=MODELS, help="a folder with the folders faces and photo")
    parser.add_argument("--sheets", type=Path, help="a folder for a contact sheet of each task")
    args = parser.parse_intermixed_args()
    seeds.report(args.data, args.split, args.models, args.tasks, args.sheets)


if __name__ == "__main__":
    main()
