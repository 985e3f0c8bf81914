"""Writes a trained network as a model folder, with its weights in 16 bits."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch

from experiments.measures.command import MODELS
from fmps_export import export_model, staged, trace

from . import encoder
from .faces import VALUES
from .network import Velocity


def publish(network: Velocity, name: str, folder: Path) -> None:
    """Exports the network with the model.json of the bundled model of that name."""
    settings = MODELS / name / "model.json"
    config = json.loads(settings.read_text())
    prompt = (torch.arange(len(VALUES)) % 4 == 0).float()[None] if "prompt" in config else None
    with staged(folder) as stage:
        # Rounding first makes the test case hold for the halved file too.
        export_model(_rounded(network), stage, config, batches=True, prompt=prompt)
        shutil.copy(settings, stage)
        _halve(stage / config["velocity"])
        if "prompt" in config:
            tokenizer, text_encoder = encoder.train()
            tokenizer.save(str(stage / config["prompt"]["tokenizer"]))
            file = stage / config["prompt"]["encoder"]
            trace(_rounded(text_encoder), {"ids": torch.zeros(1, encoder.LENGTH, dtype=torch.int64)}, file)
            _halve(file)


def publish_guide(network: torch.nn.Module, side: int | None, file: Path) -> None:
    """With no side, the size is left open."""
    example = {"x": torch.zeros(2, 3, side or 32, side or 48)}
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch) / "guide.onnx"
        trace(network.eval(), example, draft, dynamic={"x": [0] if side else [0, 2, 3]})
        _halve(draft, exactly=False)
        draft.replace(file)


def _rounded(module: torch.nn.Module) -> torch.nn.Module:
    return module.half().float().eval()


def _halve(file: Path, exactly: bool = True) -> None:
    """Stores the weights as float16, inside the file. A Cast restores each one's type, for any runtime.

    Unless `exactly` is off, a weight that would be rounded stays as it is.
    """
    model = onnx.load(file)
    file.with_suffix(".onnx.data").unlink(missing_ok=True)
    for tensor in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if (
            values.dtype == np.float32
            and values.ndim > 1
            and (not exactly or (values.astype(np.float16) == values).all())
        ):
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, file)
