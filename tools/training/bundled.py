"""Reads a bundled model's weights back into PyTorch."""

import onnx
import torch

from experiments.measures.command import MODELS

from .network import Velocity


def read_back(name: str, module: Velocity) -> Velocity:
    stored = onnx.load(MODELS / name / "model.onnx").graph.initializer
    named = {
        t.name.removeprefix("call.").removesuffix(".half"): torch.tensor(onnx.numpy_helper.to_array(t)) for t in stored
    }
    # The exporter transposes attention's two matrices, and drops their names.
    nameless = {tensor.T.shape: tensor.T for key, tensor in named.items() if key.startswith("val") and tensor.ndim == 2}
    module.load_state_dict({k: named[k] if k in named else nameless[p.shape] for k, p in module.state_dict().items()})
    return module.eval()
