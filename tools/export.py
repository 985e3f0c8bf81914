#!/usr/bin/env python3
"""Exports a PyTorch model as an FMPS model folder, and checks the export against PyTorch.

export.py google/ddpm-cifar10-32 -o cifar                 a diffusers model or SD3 pipeline, by hub name or folder
export.py mine.py:build --shape 3 32 32 --convention torchcfm --time-first -o mine
                                                          any nn.Module that a function returns
"""

import argparse
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import torch

from fmps_export import CONVENTIONS, Exporter, ExportError, export_model, require_empty

NOT_FOR_SD3 = ["convention", "betas", "shift", "clamp", "integer_time", "range", "labels", "time_first", "batches"]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", help="a diffusers hub name or folder, or FILE.py:FUNCTION")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--convention", choices=CONVENTIONS, help="by default, the diffusers scheduler's")
    parser.add_argument("--betas", choices=["cosine"], help="for ddpm, in place of its linear schedule")
    parser.add_argument("--shift", type=float, metavar="K", help="for a flow, spend more steps at high noise")
    parser.add_argument("--clamp", action="store_true", help="keep estimates in range, as DDPM does with pixels")
    parser.add_argument("--integer-time", action="store_true", help="pass t as int64, for a table of time embeddings")
    parser.add_argument("--shape", type=int, nargs=3, metavar=("C", "H", "W"), help="of one sample")
    parser.add_argument("--nchw", action="store_true", help="accept a --shape that looks like channels last")
    parser.add_argument("--range", type=float, nargs=2, metavar=("BLACK", "WHITE"), help="by default, -1 1")
    parser.add_argument("--labels", type=int, metavar="N", help="the module also takes one of N class labels")
    parser.add_argument("--time-first", action="store_true", help="call module(t, x), as torchcfm does")
    parser.add_argument("--batches", action="store_true", help="leave the batch axis open")
    parser.add_argument("--exporter", choices=get_args(Exporter), default="dynamo")
    return parser.parse_args()


def build_module(source: str) -> torch.nn.Module:
    file, _, name = source.rpartition(":")
    if not Path(file).is_file():
        raise ExportError(f"there is no file {file}")
    sys.path.insert(0, str(Path(file).resolve().parent))
    function = runpy.run_path(file).get(name)
    module = function() if callable(function) else None
    if not isinstance(module, torch.nn.Module):
        raise ExportError(f"{file} must define a function {name}() that returns an nn.Module")
    return module


def looks_channels_last(first: int, second: int, last: int) -> bool:
    """The rule of `fmps pack`. Signals also have one or two columns, so those count only if they are square."""
    return min(first, second) >= 8 and last <= 4 and (last >= 3 or first == second)


def export(args: argparse.Namespace) -> None:
    require_empty(args.output)
    if args.source.endswith(".py"):
        raise ExportError(f"name the function that returns the module, as in {args.source}:build")
    if ".py:" not in args.source:
        from fmps_export import from_diffusers, from_sd3  # Only these users need diffusers installed.

        if from_sd3.is_sd3(args.source):
            if any(getattr(args, flag) for flag in NOT_FOR_SD3):
                raise ExportError("an SD3 pipeline takes only --shape, which is that of a latent, and --exporter")
            for part in sorted({"text_encoder_3", "image_encoder"} & {*from_diffusers.pipeline_parts(args.source)}):
                print(f"Leaving out {part}; results will be those of the pipeline with {part}=None.")
            return from_sd3.export_sd3(args.source, args.output, args.shape, args.exporter)
    return export_network(args)


def export_network(args: argparse.Namespace) -> None:
    call: Callable[..., Any]
    config = dict(CONVENTIONS.get(args.convention, {}))
    if ".py:" in args.source:
        module = build_module(args.source)
        call = (lambda x, t, *label: module(t, x, *label)) if args.time_first else module
    elif args.time_first:
        raise ExportError("--time-first is for a module of your own; a diffusers model takes the time second")
    else:
        from fmps_export import from_diffusers

        module, call, found = from_diffusers.load_network(args.source)
        args.integer_time |= getattr(module.config, "time_embedding_type", None) == "learned"
        config = found | (config or from_diffusers.read_convention(args.source))

    given = {"shape": args.shape, "range": args.range, "labels": args.labels and {"count": args.labels}}
    given |= {"shift": args.shift, "clamp": args.clamp}
    if args.betas:
        if "diffusion" not in config:
            raise ExportError("--betas goes with --convention ddpm")
        given["diffusion"] = {"betas": args.betas, "steps": config["diffusion"]["steps"]}
    config |= {key: value for key, value in given.items() if value}
    for key, flag in {"shape": "--shape", "time": "--convention"}.items():
        if key not in config:
            raise ExportError(f"this model needs {flag}")
    if args.shape and looks_channels_last(*args.shape) and not args.nchw:
        raise ExportError(
            f"the shape {args.shape} looks like channels last (NHWC), but FMPS needs NCHW; wrap the module in one "
            f"that permutes its input and output, or pass --nchw if it does have {args.shape[0]} channels"
        )
    options = {"exporter": args.exporter, "batches": args.batches, "integer_time": args.integer_time}
    export_model(module, args.output, config, call=call, **options)


def main() -> None:
    args = parse()
    try:
        export(args)
    except ExportError as error:
        sys.exit(f"export.py: {error}")
    print(f"Wrote {args.output}, which matches PyTorch. Next: fmps check {args.output}")


if __name__ == "__main__":
    main()
