"""Rewrites an export for the peers: with fixed shapes, and in the operators that jax-js can differentiate."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.tools import onnx_model_utils


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str | list[int] | float, **attributes: object) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(node := helper.make_node(kind, names, [f"plain{len(self.nodes)}"]))
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        return str(node.output[0])

    def _constant(self, value: list[int] | float) -> str:
        array = np.array(value, np.int64 if isinstance(value, list) else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def shuffle(self, x: str, split: list[int], order: list[int], shape: list[int]) -> str:
        return self.op("Reshape", self.op("Transpose", self.op("Reshape", x, split), perm=order), shape)


def _rewrite(b: _Builder, node: onnx.NodeProto, shape_of: Callable[[str], list[int]]) -> None:
    x, options = node.input[0], {a.name: helper.get_attribute_value(a) for a in node.attribute}
    match node.op_type:
        case "Reshape":
            b.op("Reshape", x, shape_of(node.output[0]))
        case "DepthToSpace" if options["mode"] == b"CRD":
            (n, _, h, w), f = shape_of(x), options["blocksize"]
            b.shuffle(x, [n, -1, f, f, h, w], [0, 1, 4, 2, 5, 3], shape_of(node.output[0]))
        case "Conv" if options.get("strides") == options.get("kernel_shape", shape_of(node.input[1])[2:]) == [2, 2]:
            # jax-js gets the gradient of this one wrong.
            n, c, h, w = shape_of(x)
            patches = b.shuffle(x, [n, c, h // 2, 2, w // 2, 2], [0, 1, 3, 5, 2, 4], [n, 4 * c, h // 2, w // 2])
            b.op("Conv", patches, b.op("Reshape", node.input[1], [-1, 4 * c, 1, 1]), *node.input[2:])
        case "Resize" if options["mode"] == b"nearest":
            (n, c, h, w), out = shape_of(x), shape_of(node.output[0])
            repeated = b.op("Expand", b.op("Reshape", x, [n, c, h, 1, w, 1]), [n, c, h, out[2] // h, w, out[3] // w])
            b.op("Reshape", repeated, out)
        case "InstanceNormalization":
            centred = b.op("Sub", x, b.op("ReduceMean", x, [2]))
            variance = b.op("ReduceMean", b.op("Mul", centred, centred), [2])
            normal = b.op("Div", centred, b.op("Sqrt", b.op("Add", variance, options["epsilon"])))
            scale, shift = (b.op("Reshape", name, [-1, 1]) for name in node.input[1:])
            b.op("Add", b.op("Mul", normal, scale), shift)
        case _:
            b.nodes.append(node)
            return
    b.nodes[-1].output[0] = node.output[0]


def write_fixed(source: Path, shapes: dict[str, list[int]], file: Path) -> None:
    """Fixes the inputs' shapes, so that onnxruntime can specialise to them as the others do."""
    model = onnx.load(source)
    for name, shape in shapes.items():
        onnx_model_utils.make_input_shape_fixed(model.graph, name, shape)
    onnx.save(model, file)


def write_plain(fixed: Path, file: Path) -> None:
    """Folds the constants, and spells out what jax-js lacks."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(file)
    onnxruntime.InferenceSession(fixed, options, providers=["CPUExecutionProvider"])

    model = onnx.shape_inference.infer_shapes(onnx.load(file), data_prop=True)
    graph, builder = model.graph, _Builder()
    types = {value.name: value.type for value in (*graph.input, *graph.value_info, *graph.output)}
    sizes = {name: [axis.dim_value for axis in kind.tensor_type.shape.dim] for name, kind in types.items()}
    sizes |= {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    for node in graph.node:
        _rewrite(builder, node, sizes.__getitem__)
    constants = [*graph.initializer, *builder.constants]
    model.graph.CopyFrom(helper.make_graph(builder.nodes, graph.name, graph.input, graph.output, constants))
    onnx.save(model, file)
