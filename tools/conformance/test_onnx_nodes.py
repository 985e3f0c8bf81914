"""ONNX's own node tests, from the installed onnx package."""

import warnings

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases


def as_tensor(value):
    if isinstance(value, np.ndarray | np.generic):
        return onnx.numpy_helper.from_array(np.asarray(value))
    return value if isinstance(value, onnx.TensorProto) else None


@pytest.fixture(scope="module")
def verdicts(fmps, tmp_path_factory):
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
    lines = fmps("check", *(root / name for name in cases), check=False).replace(f"{root}/", "").splitlines()
    return {name: (case, line) for (name, case), line in zip(cases.items(), lines, strict=True)}


def test_no_answer_is_wrong(verdicts):
    lines = [line for _, line in verdicts.values()]
    assert [line for line in lines if not line.startswith(("ok ", "unsupported "))] == []
    assert sum(line.startswith("ok ") for line in lines) > 250
