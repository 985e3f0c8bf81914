#!/usr/bin/env python3
"""Tests every method at its best settings, and writes docs/results.md. It runs bin/fmps."""

import argparse
import json
from pathlib import Path

from experiments.results import experiments, page, pictures
from experiments.results.trials import Bench

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with faces/train, faces/test, photos/train, photos/test and styles"
    )
    parser.add_argument("--features", type=Path, required=True, help="a feature network, from export_guide.py")
    parser.add_argument("--work", type=Path, required=True, help="a folder that keeps what is done")
    parser.add_argument("--jobs", type=int, default=1, help="how many runs share the GPU")
    parser.add_argument("--tune", action="store_true", help="first search for those settings again, which wants a GPU")
    args = parser.parse_args()
    pictures.prepare(args.data, args.work)
    bench = Bench(args.work, args.features)
    if args.tune:
        experiments.BEST.write_text(json.dumps(experiments.search(bench, args.jobs), indent=2) + "\n")
    page.write(experiments.test(bench, args.jobs), DOCS)


if __name__ == "__main__":
    main()
