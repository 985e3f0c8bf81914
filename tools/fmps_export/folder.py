"""Writes a model folder: the network, its test case and model.json."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from .case import Exporter, ExportError, Inputs, export_case, staged

Config = dict[str, Any]

CONVENTIONS: dict[str, Config] = {
    "flow": {"prediction": "velocity", "time": {"noise": 1, "data": 0}},
    "diffusers-flow": {"prediction": "velocity", "time": {"noise": 1000, "data": 0}},
    "torchcfm": {"prediction": "velocity", "time": {"noise": 0, "data": 1}},
    "rectified-flow": {"prediction": "velocity", "time": {"noise": 0.999, "data": 999}},
    "ddpm": {
        "prediction": "noise",
        "time": {"noise": 999, "data": 0},
        "diffusion": {"betas": "linear", "start": 0.0001, "end": 0.02, "steps": 1000},
    },
}
"""The keys of model.json for the usual ways of training."""


class _Network(torch.nn.Module):
    """Gives a module the signature that FMPS calls: the sample, the time, and perhaps a label or a prompt."""

    def __init__(self, module: torch.nn.Module, call: Callable[..., Any]) -> None:
        super().__init__()
        self.module, self.call = module, call

    def forward(self, x: torch.Tensor, t: torch.Tensor, third: torch.Tensor | None = None) -> Any:
        output = self.call(x, t) if third is None else self.call(x, t, third)
        if isinstance(output, tuple):
            raise ExportError("the module must return one tensor, but returns a tuple")
        return getattr(output, "sample", output)


def export_model(
    module: torch.nn.Module,
    folder: Path | str,
    config: Config,
    *,
    call: Callable[..., Any] | None = None,
    exporter: Exporter = "dynamo",
    batches: bool = False,
    integer_time: bool = False,
    prompt: torch.Tensor | None = None,
) -> None:
    """Writes a model folder, whose model.json is `config` with the obvious keys filled in.

    `config` needs "shape", "prediction" and "time". FMPS calls `module(x, t)`, or `module(x, t, label)`
    if `config` has "labels"; pass `call` if the module takes anything else. With `batches`, the batch
    axis is left open, and if `config` has "tiles", so are the rows and columns. With `integer_time`, t is
    an int64. `prompt` is an example of a text encoder's output, for a module that takes that third.
    """
    folder = Path(folder)
    config = completed(config, folder)
    if min(config["shape"]) < 1:
        raise ExportError(f"the shape must be positive, but is {config['shape']}")
    if "labels" in config and config["labels"]["count"] < 1:
        raise ExportError(f"the number of labels must be positive, but is {config['labels']['count']}")
    if not config["range"][0] < config["range"][1]:
        raise ExportError("the range must be black and then white, as in -1 1")
    random = torch.Generator().manual_seed(0)

    def example(batch: int, noisiness: float, shape: list[int]) -> Inputs:
        time = config["time"]["data"] + noisiness * (config["time"]["noise"] - config["time"]["data"])
        inputs = {"x": torch.randn(batch, *shape, generator=random), "t": torch.full([batch], time)}
        inputs["t"] = inputs["t"].long() if integer_time else inputs["t"].float()
        if "labels" in config:
            inputs["label"] = torch.randint(config["labels"]["count"], [batch], generator=random)
        if prompt is not None:
            inputs["prompt"] = torch.cat(batch * [prompt])
        return inputs

    # The second example has another time and size, which exposes what tracing froze into the file.
    shapes = 2 * [config["shape"]]
    if "tiles" in config:
        multiple = config["tiles"]["multiple"]
        shapes = [
            [config["shape"][0], *(-(-side // multiple) * multiple for side in s)] for s in ((128, 192), (48, 64))
        ]
    examples = [example(2 if batches else 1, 0.8, shapes[0]), example(1, 0.35, shapes[1])]
    dynamic = {name: [0] for name in examples[0]} if batches else {}
    if "tiles" in config:
        dynamic["x"] = [*dynamic.get("x", []), 2, 3]
    network = _Network(module.float().cpu(), call or module)
    advice = "Check --shape, --time-first, --integer-time and --labels."
    with staged(folder) as stage:
        export_case(network, examples, stage, exporter=exporter, dynamic=dynamic, advice=advice)
        write_json(stage / "model.json", config)


def completed(config: Config, folder: Path) -> Config:
    return {"format": 1, "name": folder.resolve().name, "velocity": "model.onnx", "range": [-1, 1], **config}


def write_json(file: Path, config: Config) -> None:
    file.write_text(json.dumps(config, indent=2) + "\n")
