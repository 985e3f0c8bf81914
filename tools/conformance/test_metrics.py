"""The scores of fmps eval, against scikit-image's."""

import re

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


@pytest.mark.parametrize("deviation", [0.02, 0.3])
def test_psnr_and_ssim(fmps, constant_model, tmp_path, deviation):
    random = np.random.default_rng(0)
    levels = (128 + 6 * random.normal(size=(3, 24, 37)).cumsum(2)).clip(0, 255).astype(np.uint8)
    truth = levels / 255
    result = (truth + deviation * random.normal(size=truth.shape)).astype(np.float32)
    Image.fromarray(levels.transpose(1, 2, 0)).save(tmp_path / "truth.png")

    report = fmps("eval", tmp_path, "--task", "denoise", "--strength", 0, "--model", constant_model(result, [0, 1]))
    psnr, ssim = map(float, re.search(r"truth.png\tPSNR (\S+)\tSSIM (\S+)", report).groups())

    result = result.clip(0, 1).astype(np.float64)
    window = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    assert psnr == pytest.approx(peak_signal_noise_ratio(truth, result, data_range=1), abs=0.006)
    assert ssim == pytest.approx(structural_similarity(truth, result, data_range=1, channel_axis=0, **window), abs=6e-5)
