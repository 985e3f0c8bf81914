"""ONNX's own node tests, from the installed onnx package."""

import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases

MANUAL = Path(__file__).parents[2] / "docs" / "operators.md"


def as_tensor(value):
    if isinstance(value, np.ndarray | np.generic):
        return onnx.numpy_helper.from_array(np.asarray(value))
    return value if isinstance(value, onnx.TensorProto) else None


@pytest.fixture(scope="module", params=["gpu", "cpu"])
def verdicts(request, fmps, tmp_path_factory):
    """Maps each case's name to the case, and to the line that fmps check prints for it."""
    root = tmp_path_factory.mktemp("nodes")
    with warnings.catch_warnings(action="ignore"):
        cases = {case.name: case for case in collect_testcases(None)}
    for name, case in cases.items():
        for number, data_set in enumerate(case.data_sets):
            folder = root / name / f"test_data_set_{number}"
            folder.mkdir(parents=True)
            for kind, values in zip(("input", "output"), data_set, strict=True):
                for i, tensor in enumerate(map(as_tensor, values)):
                    if tensor is not None:
                        onnx.save_tensor(tensor, folder / f"{kind}_{i}.pb")
        onnx.save(case.model, root / name / "model.onnx")
    printed = fmps("check", "--device", request.param, *(root / name for name in cases), check=False)
    lines = printed.replace(f"{root}/", "").splitlines()
    return {name: (case, line) for (name, case), line in zip(cases.items(), lines, strict=True)}


def test_no_answer_is_wrong(verdicts):
    assert [line for _, line in verdicts.values() if not line.startswith(("ok ", "unsupported "))] == []


def is_float32(model):
    """Its floats are all float32. Beside them it may have the types that indices and masks have."""
    types = {port.type.tensor_type.elem_type for port in (*model.graph.input, *model.graph.output)}
    return types <= {onnx.TensorProto.FLOAT, onnx.TensorProto.INT32, onnx.TensorProto.INT64, onnx.TensorProto.BOOL}


def test_every_float32_case_of_a_listed_operator_passes(verdicts):
    listed = set(re.findall(r"^\| (\w+) \|", MANUAL.read_text(), re.MULTILINE)) - {"Operator"}
    passed, missed = set(), []
    for case, line in verdicts.values():
        operators = {node.op_type for node in case.model.graph.node}
        if line.startswith("ok "):
            passed |= operators
        elif len(case.model.graph.node) == 1 and operators <= listed and is_float32(case.model):
            missed.append(line)
    assert missed == []
    assert passed == listed
