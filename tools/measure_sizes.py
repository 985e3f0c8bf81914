#!/usr/bin/env python3
"""Prints the time and memory of usual jobs and of ones ten times the size. It runs bin/fmps under GNU time."""

import argparse

from experiments.measures import sizes


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    sizes.report()


if __name__ == "__main__":
    main()
