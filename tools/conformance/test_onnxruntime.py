"""Awkward numbers and files that ONNX's own node tests leave out, against onnxruntime."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnxruntime.transformers.float16 import convert_float_to_float16

from fmps_export import CONVENTIONS, export_model

FLOAT, FLOAT16, BFLOAT16 = onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16
RANDOM = np.random.default_rng(0)


def floats(*numbers):
    return np.array(numbers, np.float32)


def ints(*numbers):
    return np.array(numbers, np.int64)


def magnitudes(low, high):
    """Numbers of either sign, from 2^low to 2^high."""
    return np.float32(RANDOM.choice([-1, 1], 400) * 2 ** RANDOM.uniform(low, high, 400))


def node(op, inputs="a b", output="y", **attributes):
    return onnx.helper.make_node(op, inputs.split(), [output], **attributes)


def cast_through(element):
    return [node("Cast", "a", "narrow", to=element), node("Cast", "narrow", to=FLOAT)]


def resize(scale):
    return [node("Resize", mode="nearest")], [np.arange(12 * 17, dtype=np.float32).reshape(1, 1, 12, 17), scale], 10


TIES = floats(2049, 2051, 257, 259, 2**-25, 3 * 2**-25, 65519, 65520, -1e9, np.inf, np.nan, 0)
CASES = {
    "roots of negative numbers": ([node("Pow")], [floats(-2, -8, -1, 0, -0.5), floats(0.5, 1 / 3, 3, 0.5, -1.5)], 18),
    "integer powers": ([node("Pow")], [ints(1000, 3, -7, 2, 5, -1, 0, 2), ints(2, 15, 7, 24, 0, 65, 64, -1)], 18),
    "integer roots": ([node("Pow")], [np.arange(1, 200) ** 2, floats(0.5)], 18),
    "integer quotients": ([node("Div")], [ints(8388609, -7, 7, 16777215, 287), ints(2, 2, -7, 4096, 41)], 18),
    "integer means": ([node("ReduceMean")], [np.arange(-60, 60).repeat(41).reshape(-1, 41), ints(1)], 18),
    "integer means that round": ([node("ReduceMean")], [RANDOM.integers(-99, 99, (50, 7)), ints(1)], 18),
    "integer lengths": ([node("ReduceL2")], [np.arange(800)[:, None] * ints(3, 4) - ints(0, 1), ints(1)], 18),
    "a small divisor": ([node("Mod", fmod=1)], [floats(1000.5, -1000.5, 6, 1, 1), floats(0.1, 0.1, 3, 0, np.inf)], 18),
    "remainders": ([node("Mod", fmod=1)], [magnitudes(-8, 20), magnitudes(-11, 8)], 18),
    "integer remainders": ([node("Mod")], [ints(16777215, -16777215, 7, -7), ints(7, 10, -3, -3)], 18),
    "a cast to float16": (cast_through(FLOAT16), [np.concatenate([TIES, magnitudes(-27, 17)])], 18),
    "a cast to bfloat16": (cast_through(BFLOAT16), [np.concatenate([TIES, magnitudes(-40, 40)])], 18),
    "a cast of integers to float16": (cast_through(FLOAT16), [ints(2049, 2051, -4099)], 18),
    "nearest shrinking at opset 10": resize(floats(1, 1, 0.6, 0.75)),
    "nearest shrinking and growing at opset 10": resize(floats(1, 1, 1.7, 0.3)),
}


def run_in_onnxruntime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)[0]


def model_of(nodes, inputs, constants, opset):
    ports = [
        onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in inputs.items()
    ]
    initializers = [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = onnx.helper.make_graph(nodes, "case", ports, [onnx.ValueInfoProto(name="y")], initializers)
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", opset)], ir_version=10)


@pytest.mark.parametrize(("device", "folded"), [("gpu", False), ("cpu", False), ("cpu", True)])
@pytest.mark.parametrize("name", CASES)
def test_every_number_is_onnxruntimes(fmps, name, device, folded, tmp_path):
    nodes, arrays, opset = CASES[name]
    arrays = dict(zip("ab", arrays, strict=False))
    inputs, constants = ({}, arrays) if folded else (arrays, {})
    want = run_in_onnxruntime(model_of(nodes, inputs, constants, opset), inputs).astype(np.float32)

    # fmps check allows a share of the largest number. So the model returns each error, magnified.
    finite = np.nan_to_num(want, nan=0, posinf=0, neginf=0)
    verdict = [
        node("Cast", "y", "got", to=FLOAT),
        node("Sub", "got finite", "error"),
        node("Mul", "error gain", "magnified"),
    ]
    model = model_of(nodes + verdict, inputs, constants | {"finite": finite, "gain": np.float32(1e20)}, opset)
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("magnified", FLOAT, want.shape))
    onnx.save(model, tmp_path / "model.onnx")
    tensors = {f"input_{i}": array for i, array in enumerate(inputs.values())}
    (tmp_path / "test_data_set_0").mkdir()
    for file, array in (tensors | {"output_0": want - finite}).items():
        onnx.save_tensor(onnx.numpy_helper.from_array(array), tmp_path / "test_data_set_0" / f"{file}.pb")
    assert fmps("check", "--device", device, tmp_path).startswith("ok")


def test_a_file_from_onnxruntimes_float16_converter_runs(sample, starting_noise, tmp_path):
    shape, layer = [3, 8, 8], torch.nn.Conv2d(3, 3, 3, padding=1)
    config = CONVENTIONS["flow"] | {"shape": shape}
    export_model(layer, tmp_path / "model", config, call=lambda x, t: layer(x) * t, exporter="torchscript")
    half = convert_float_to_float16(onnx.load(tmp_path / "model" / "model.onnx"), keep_io_types=True)
    with pytest.raises(onnx.checker.ValidationError, match="topologically sorted"):
        onnx.checker.check_model(half)
    onnx.save(half, tmp_path / "model" / "model.onnx")

    x = starting_noise(shape)[None]
    want = x - run_in_onnxruntime(half, {"x": x, "t": floats(1)})
    assert sample("generate", "--steps", 1, "--model", tmp_path / "model") == pytest.approx(want[0], abs=4e-3)
