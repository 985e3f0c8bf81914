#!/usr/bin/env python3
"""Exports a picture network of timm or transformers as a guide, and checks the export against PyTorch.

export_guide.py openai/clip-vit-base-patch16 --layers 3 -o clip                     for style, as in the paper
export_guide.py facebook/dinov2-small -o dino                                       for identity
export_guide.py timm/resnet18.a1_in1k --layers 0 1 2 3 --size 128 -o resnet         for fmps eval --features
"""

import argparse
import sys
from pathlib import Path

from fmps_export import ExportError, require_empty
from fmps_export.guide import export_guide


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", help="a hub name, or a folder that transformers saved")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--layers", type=int, nargs="+", default=[], metavar="N", help="by default, the embedding")
    parser.add_argument(
        "--compare", choices=["features", "gram"], help="by default, gram for a style and otherwise features"
    )
    parser.add_argument("--size", type=int, metavar="PIXELS", help="the input's side; by default, the network's own")
    args = parser.parse_args()
    if args.compare == "gram" and not args.layers:
        parser.error("--compare gram needs --layers")
    if args.size is not None and args.size < 1:
        parser.error("--size must be positive")
    try:
        require_empty(args.output)
        export_guide(args.source, args.output, args.compare, args.layers, args.size)
    except ExportError as error:
        sys.exit(f"export_guide.py: {error}")
    print(f"Wrote {args.output / 'guide.json'}, which matches PyTorch.")


if __name__ == "__main__":
    main()
