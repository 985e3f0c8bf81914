#!/usr/bin/env python3
"""Compares what fmps reads in each file of a folder with what Pillow and ImageMagick read, and prints the counts."""

import argparse
from collections import Counter
from pathlib import Path

from experiments.measures import readers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    outcomes: Counter[str] = Counter()
    for file in sorted(path for path in parser.parse_args().folder.rglob("*") if path.is_file()):
        outcome = readers.judge(file)
        outcomes[outcome] += 1
        if outcome != readers.EQUAL:
            print(f"{file.name}: {outcome}")
    for outcome, count in outcomes.most_common():
        print(f"{count:5} {outcome}")
    raise SystemExit(any(outcome.startswith("WRONG") for outcome in outcomes))


if __name__ == "__main__":
    main()
