"""The scores of fmps eval, against scikit-image's."""

import json
import re

import numpy as np
import onnx
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


def write_constant_model(folder, picture):
    """Writes a model whose every sample is this picture: its velocity is (x - picture)/t."""
    shape = list(picture.shape)
    port = lambda name, dims: onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dims)  # noqa: E731
    nodes = [onnx.helper.make_node("Sub", ["x", "picture"], ["d"]), onnx.helper.make_node("Div", ["d", "t"], ["v"])]
    inputs, outputs = [port("x", [1, *shape]), port("t", [1])], [port("v", [1, *shape])]
    graph = onnx.helper.make_graph(
        nodes, "constant", inputs, outputs, [onnx.numpy_helper.from_array(picture, "picture")]
    )
    folder.mkdir()
    onnx.save(onnx.helper.make_model(graph), folder / "model.onnx")
    config = {"format": 1, "name": "constant", "velocity": "model.onnx", "shape": shape, "prediction": "velocity"}
    (folder / "model.json").write_text(json.dumps(config | {"time": {"noise": 1, "data": 0}, "range": [0, 1]}))


@pytest.mark.parametrize("deviation", [0.02, 0.3])
def test_psnr_and_ssim(fmps, tmp_path, deviation):
    random = np.random.default_rng(0)
    levels = (128 + 6 * random.normal(size=(3, 24, 37)).cumsum(2)).clip(0, 255).astype(np.uint8)
    truth = levels / 255
    result = (truth + deviation * random.normal(size=truth.shape)).astype(np.float32)
    Image.fromarray(levels.transpose(1, 2, 0)).save(tmp_path / "truth.png")
    write_constant_model(tmp_path / "model", result)

    report = fmps("eval", tmp_path, "--task", "denoise", "--strength", 0, "--model", tmp_path / "model")
    psnr, ssim = map(float, re.search(r"truth.png\tPSNR (\S+)\tSSIM (\S+)", report).groups())

    result = result.clip(0, 1).astype(np.float64)
    window = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    assert psnr == pytest.approx(peak_signal_noise_ratio(truth, result, data_range=1), abs=0.006)
    assert ssim == pytest.approx(structural_similarity(truth, result, data_range=1, channel_axis=0, **window), abs=6e-5)
