#!/usr/bin/env python3
"""Tunes every method, tests it, and writes docs/results.md. It runs bin/fmps, and wants a GPU."""

import argparse
from pathlib import Path

from results import experiments, page, pictures
from results.trials import Bench

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with faces/train, faces/test, photos/train, photos/test and styles"
    )
    parser.add_argument("--features", type=Path, required=True, help="a feature network, from export_guide.py")
    parser.add_argument("--work", type=Path, required=True, help="a folder that keeps what is done")
    parser.add_argument("--jobs", type=int, default=1, help="how many runs share the GPU")
    parser.add_argument("--tune-only", action="store_true", help="print the best settings, to choose the defaults from")
    args = parser.parse_args()
    pictures.prepare(args.data, args.work)
    if results := experiments.run(Bench(args.work, args.features), args.jobs, args.tune_only):
        page.write(results, DOCS)


if __name__ == "__main__":
    main()
