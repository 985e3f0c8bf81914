"""Writes a module as model.onnx, with the test case that `fmps check` reads."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
import onnx
import onnxruntime
import torch

Exporter = Literal["dynamo", "torchscript"]
Inputs = dict[str, torch.Tensor]

TOLERANCE = 1e-3
"""The largest error that passes, as a share of the largest magnitude. `fmps check` has the same."""


class ExportError(Exception):
    """The export failed or is wrong, and nothing was written."""


def export_case(
    module: torch.nn.Module,
    examples: Sequence[Inputs],
    folder: Path,
    *,
    exporter: Exporter = "dynamo",
    opset: int | None = None,
    dynamic: dict[str, list[int]] | None = None,
    advice: str = "",
) -> None:
    """Traces a module on the first example, and compares the file with the module on all of them.

    The module takes an example's tensors in order, and returns a tensor or a tuple of them. `dynamic`
    lists the axes of each input to leave open. The last example becomes the test case, with the
    gradient by its first input unless that is whole numbers. The folder must be new or empty.
    `advice` ends the error if the module itself fails on that example.
    """
    module = module.eval()
    with staged(folder) as stage:
        _write_test_case(module, examples[-1], stage / "test_data_set_0", advice)
        trace(module, examples[0], stage / "model.onnx", exporter, opset, dynamic)
        _compare(module, examples, stage / "model.onnx", exporter)


def require_empty(folder: Path) -> None:
    """A command calls this before any slow work whose result it could not then write."""
    if folder.is_file():
        raise ExportError(f"{folder} is a file; name a new or empty folder")
    if folder.exists() and any(folder.iterdir()):
        raise ExportError(f"{folder} is not empty; remove it, or choose another folder")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yields a scratch folder, which takes the real one's place only if all goes well."""
    require_empty(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        stage = Path(scratch) / "model"
        stage.mkdir()
        yield stage
        shutil.copytree(stage, folder, copy_function=shutil.move, dirs_exist_ok=True)


def trace(
    module: torch.nn.Module,
    example: Inputs,
    file: Path,
    exporter: Exporter = "dynamo",
    opset: int | None = None,
    dynamic: dict[str, list[int]] | None = None,
) -> None:
    """Writes a module as an ONNX file, unchecked."""
    dynamic = dynamic or {}
    open_axes = {name: {axis: f"{name}_{axis}" for axis in dynamic.get(name, [])} for name in example}
    shapes = [dict.fromkeys(axes, torch.export.Dim.AUTO) for axes in open_axes.values()]
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                module,
                tuple(example.values()),
                file,
                input_names=list(example),
                output_names=["output"],
                opset_version=opset,
                dynamo=exporter == "dynamo",
                dynamic_shapes=shapes if exporter == "dynamo" and dynamic else None,
                dynamic_axes=open_axes if exporter == "torchscript" else None,
                verbose=False,
            )
    except Exception as error:
        raise ExportError(f"PyTorch's {exporter} exporter failed; export.py can try the other one.\n{error}") from error

    # The exporter notes a stack trace at each node. Those name the user's folders, and go on a public page.
    model = onnx.load(file, load_external_data=False)
    graph = model.graph
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    onnx.save(model, file)


def _compare(module: torch.nn.Module, examples: Sequence[Inputs], file: Path, exporter: Exporter) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    advice = f"PyTorch's {exporter} exporter wrote a wrong file; export.py can try the other one"
    for example in examples:
        with torch.no_grad():
            wanted = [tensor.numpy() for tensor in _tensors(module(*example.values()))]
        if not all(np.isfinite(want).all() for want in wanted):
            raise ExportError("the module returns numbers that are not finite; check its time convention")
        try:
            session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
            outputs = session.run(None, {port.name: example[port.name].numpy() for port in session.get_inputs()})
        except Exception as error:
            raise ExportError(f"{advice}. It does not run: {error}") from error
        for got, want in zip(outputs, wanted, strict=True):
            if got.shape != want.shape:
                raise ExportError(f"{advice}. It returns shape {got.shape}, and the module {want.shape}.")
            miss, scale = np.abs(got - want).max(), np.abs(want).max()
            if not miss <= TOLERANCE * scale:
                raise ExportError(
                    f"{advice}. It differs from the module by {miss:.3g}, in outputs of up to {scale:.3g}."
                )


def _tensors(output: object) -> tuple[torch.Tensor, ...]:
    outputs = output if isinstance(output, tuple) else (output,)
    if not all(isinstance(tensor, torch.Tensor) for tensor in outputs):
        raise ExportError(f"the module must return a tensor or a tuple of them, but returns a {type(output).__name__}")
    return outputs


def _write_test_case(module: torch.nn.Module, example: Inputs, folder: Path, advice: str) -> None:
    first, *others = example.values()
    first = first.clone().requires_grad_(first.is_floating_point())
    try:
        output = module(first, *others)
    except ExportError:
        raise
    except Exception as error:
        given = ", ".join(f"{name}: {tensor.dtype} {list(tensor.shape)}" for name, tensor in example.items())
        raise ExportError(f"the module fails when it is called with ({given}): {error!r}\n{advice}".strip()) from error
    outputs = _tensors(output)
    tensors = {f"input_{i}": tensor for i, tensor in enumerate(example.values())}
    tensors |= {f"output_{i}": tensor for i, tensor in enumerate(outputs)}
    if first.requires_grad:
        cotangent = torch.randn(outputs[0].shape, generator=torch.Generator().manual_seed(0))
        tensors |= {"cotangent_0": cotangent, "gradient_0": torch.autograd.grad(outputs[0], first, cotangent)[0]}
    folder.mkdir()
    for name, tensor in tensors.items():
        onnx.save_tensor(onnx.numpy_helper.from_array(tensor.detach().numpy()), folder / f"{name}.pb")
