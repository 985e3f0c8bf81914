"""The scores of fmps eval, against scikit-image's and PyTorch's."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from fmps_export import trace


@pytest.mark.parametrize("deviation", [0.02, 0.3])
def test_psnr_and_ssim(fmps, constant_model, tmp_path, deviation):
    random = np.random.default_rng(0)
    levels = (128 + 6 * random.normal(size=(3, 24, 37)).cumsum(2)).clip(0, 255).astype(np.uint8)
    truth = levels / 255
    result = (truth + deviation * random.normal(size=truth.shape)).astype(np.float32)
    Image.fromarray(levels.transpose(1, 2, 0)).save(tmp_path / "truth.png")

    model = constant_model(result, [0, 1])
    fmps("eval", tmp_path, "--task", "denoise", "--strength", 0, "--model", model, "-o", tmp_path / "out")
    scores = json.loads((tmp_path / "out" / "results.json").read_text())["methods"][0]["scores"]
    psnr, ssim = scores["psnr"], scores["ssim"]

    result = result.clip(0, 1).astype(np.float64)
    window = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    assert psnr == pytest.approx(peak_signal_noise_ratio(truth, result, data_range=1), abs=0.006)
    assert ssim == pytest.approx(structural_similarity(truth, result, data_range=1, channel_axis=0, **window), abs=6e-5)


def test_scores_by_a_feature_network(fmps, constant_model, tmp_path):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 5, 3), torch.nn.ReLU()).requires_grad_(False)
    trace(network, {"x": torch.zeros(1, 3, 12, 12)}, tmp_path / "features.onnx", "torchscript")
    levels = (torch.rand(4, 3, 1, 1) * torch.randint(256, [4, 3, 12, 12])).byte()
    for i, picture in enumerate(levels):
        Image.fromarray(picture.permute(1, 2, 0).numpy()).save(tmp_path / f"{i}.png")
    result = torch.rand(3, 12, 12)
    flags = ["--model", constant_model(result.numpy(), [0, 1]), "--features", tmp_path / "features.onnx"]
    fmps("eval", tmp_path, "--task", "denoise", "--method", "unguided", *flags, "-o", tmp_path / "out")
    scores = json.loads((tmp_path / "out" / "results.json").read_text())["methods"][0]["scores"]

    real, made = network(levels / 255), network(result.expand(4, -1, -1, -1))
    unit = torch.nn.functional.normalize
    assert scores["perceptual"] == pytest.approx((unit(real) - unit(made)).square().sum(1).mean().item(), rel=1e-4)
    real, made, apart = real.mean((2, 3)).double(), made.mean((2, 3)).double(), ~torch.eye(4, dtype=torch.bool)
    kernels = [((a @ b.T / 5 + 1) ** 3)[apart].mean().item() for a, b in ((real, real), (made, made), (real, made))]
    assert scores["kid"] == pytest.approx(kernels[0] + kernels[1] - 2 * kernels[2], rel=1e-3)
    nearest = [torch.cdist(a, real)[apart].view(4, 3).amin(1).mean().item() for a in (made, real)]
    assert scores["oddness"] == pytest.approx(nearest[0] / nearest[1], rel=1e-4)
