import json
import subprocess

import numpy as np
import onnx
import pytest

from experiments.measures.command import FMPS


def _run(args):
    return subprocess.run([FMPS, *map(str, args)], capture_output=True, text=True)


@pytest.fixture(scope="session")
def fmps():
    """Runs the command line that `make cli` built, and returns what it prints."""

    def run(*args, check=True):
        result = _run(args)
        assert result.returncode == 0 or not check, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="session")
def refusal():
    """Runs a command that must fail, and returns its message."""

    def run(*args):
        result = _run(args)
        assert result.returncode == 1, result.stderr
        return result.stderr

    return run


@pytest.fixture(scope="session")
def amend():
    """Sets some keys of a JSON file."""
    return lambda file, **keys: file.write_text(json.dumps(json.loads(file.read_text()) | keys))


@pytest.fixture
def small_model(tmp_path_factory):
    """Writes a model folder from nodes that compute v from x and t, and from constants."""

    def write(nodes, constants, shape, value_range):
        x, t, v = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dims)
            for name, dims in (("x", [1, *shape]), ("t", [1]), ("v", [1, *shape]))
        )
        initializers = [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()]
        folder = tmp_path_factory.mktemp("model")
        onnx.save(
            onnx.helper.make_model(onnx.helper.make_graph(nodes, "", [x, t], [v], initializers)), folder / "model.onnx"
        )
        config = {"format": 1, "name": "small", "velocity": "model.onnx", "shape": list(shape), "range": value_range}
        (folder / "model.json").write_text(
            json.dumps(config | {"prediction": "velocity", "time": {"noise": 1, "data": 0}})
        )
        return folder

    return write


@pytest.fixture
def constant_model(small_model):
    """Writes a model whose every sample is this array: its velocity is (x - array)/t."""
    nodes = [onnx.helper.make_node("Sub", ["x", "array"], ["d"]), onnx.helper.make_node("Div", ["d", "t"], ["v"])]
    return lambda array, value_range: small_model(nodes, {"array": array}, array.shape, value_range)


@pytest.fixture
def sample(fmps, tmp_path):
    """Runs a command that samples, and returns its result as an array."""

    def run(*args):
        fmps(*args, "-o", tmp_path / "result.npy")
        return np.load(tmp_path / "result.npy")

    return run


@pytest.fixture
def starting_noise(sample, small_model):
    """Returns the noise that seed 0 starts from, as the sample of a model that moves nothing."""
    still = [onnx.helper.make_node("Sub", ["x", "x"], ["v"])]
    return lambda shape: sample("generate", "--steps", 1, "--model", small_model(still, {}, shape, [-1, 1]))
