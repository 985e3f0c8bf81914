"""Guides, operators and the rival methods, against PyTorch."""

import json

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from torch import nn
from torch.nn import functional

from fixtures.families import randomize
from fmps_export import CONVENTIONS, ExportError, export_model, trace
from fmps_export.guide import export_guide

SIDE, STEPS = 16, 5


class Prior(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(channels, 8, 3, padding=1), nn.Tanh(), nn.Conv2d(8, channels, 3, padding=1)
        )

    def forward(self, x, t):
        return t.view(-1, 1, 1, 1) * x + self.layers(x)


class Fourier(nn.Module):
    """Keeps some rows of the 2-D Fourier transform of a complex picture, by matrix products."""

    ROWS = (0, 1, 2, 5, 11, 14, 15)

    def __init__(self):
        super().__init__()
        matrix = torch.fft.fft(torch.eye(SIDE), norm="ortho")
        self.register_buffer("cos", matrix.real.clone())
        self.register_buffer("sin", matrix.imag.clone())

    def forward(self, x):
        cos, sin = self.cos[list(self.ROWS)], self.sin[list(self.ROWS)]
        a, b = cos @ x[:, 0] - sin @ x[:, 1], sin @ x[:, 0] + cos @ x[:, 1]
        return torch.stack([a @ self.cos - b @ self.sin, a @ self.sin + b @ self.cos], dim=-1)


def _fourier(x):
    return torch.fft.fft2(torch.complex(x[0, 0], x[0, 1]), norm="ortho")[list(Fourier.ROWS)]


@pytest.fixture(scope="module")
def priors(tmp_path_factory):
    torch.manual_seed(0)
    made = {}
    for channels in (2, 3):
        network, folder = Prior(channels).requires_grad_(False), tmp_path_factory.mktemp("prior")
        export_model(network, folder, CONVENTIONS["flow"] | {"shape": [channels, SIDE, SIDE]}, exporter="torchscript")
        made[channels] = network, folder
    return made


def _run(network, x, correction, start=1.0):
    """Takes Euler steps, and subtracts what correction(x, v, t, h) returns."""
    h = start / STEPS
    for t in np.linspace(start, h, STEPS).tolist():
        x = x.detach().requires_grad_()
        v = network(x, torch.tensor([t]))
        x = x - h * v - correction(x, v, t, h)
    return x[0].detach().numpy()


def _gradient(y, x):
    return torch.autograd.grad(y, x)[0]


def _assert_near(got, want, unguided):
    assert np.abs(got - want).max() < 2e-3 * np.abs(want).max()
    assert np.abs(unguided - want).max() > 2e-2 * np.abs(want).max(), "the condition must matter"


@pytest.mark.parametrize("method", ["dps", "mpgd", "piflow", "fmps-gradient", "fmps-gradient-raw"])
def test_undersampled_fourier_measurements(priors, sample, starting_noise, tmp_path, method):
    network, folder = priors[2]
    y = _fourier(torch.randn(1, 2, SIDE, SIDE, generator=torch.Generator().manual_seed(1)))
    np.save(tmp_path / "y.npy", y.numpy())
    trace(Fourier(), {"x": torch.zeros(1, 2, SIDE, SIDE)}, tmp_path / "fourier.onnx", "torchscript")
    r, sigma, start = 0.7, 0.1, 0.8 if method == "piflow" else 1.0

    def back(residual):
        full = torch.zeros(SIDE, SIDE, dtype=torch.complex64).index_copy(0, torch.tensor(Fourier.ROWS), residual)
        return torch.view_as_real(torch.fft.ifft2(full, norm="ortho")).permute(2, 0, 1)[None]

    def correction(x, v, t, h):
        clean = x - t * v
        distance = (_fourier(clean) - y).norm()
        if method in ("dps", "mpgd"):
            return r * _gradient(distance, x if method == "dps" else clean)
        if t == 1:
            return 0
        if method == "piflow":  # The rows are orthonormal, so AAᵀ is the identity.
            move = back(y - _fourier(clean)).detach() / (t**2 / (t**2 + (1 - t) ** 2) + sigma**2)
            return -h * r * t / (1 - t) * _gradient((clean * move).sum(), x)
        g = _gradient(distance, x)
        return h * r * t / (1 - t) * g * (1 if method.endswith("raw") else v.norm() / g.norm())

    x = start * torch.from_numpy(starting_noise([2, SIDE, SIDE]))[None] + (1 - start) * back(y)
    flags = ["--method", method, "--steps", STEPS, "--strength", r, "--noise", sigma / 2]
    got = sample("solve", tmp_path / "y.npy", "--operator", tmp_path / "fourier.onnx", "--model", folder, *flags)
    _assert_near(got, _run(network, x, correction, start), _run(network, x, lambda *_: 0, start))


def test_a_model_folder_may_name_the_whole_problem(priors, fmps, sample, amend, tmp_path):
    fmps("pack", priors[2][1] / "model.onnx", "-o", folder := tmp_path / "model")
    np.save(folder / "y.npy", _fourier(torch.ones(1, 2, SIDE, SIDE)).numpy())
    trace(Fourier(), {"x": torch.zeros(1, 2, SIDE, SIDE)}, folder / "fourier.onnx", "torchscript")
    flags = ["--model", folder, "--method", "flower"]
    given = sample("solve", folder / "y.npy", "--operator", folder / "fourier.onnx", "--noise", 0.2, *flags)
    amend(folder / "model.json", operator={"network": "fourier.onnx", "measurement": "y.npy", "noise": 0.2})
    assert (sample("solve", *flags) == given).all()
    assert (sample("solve", *flags, "--noise", 0) != given).any()


def _capped(distance, by, length):
    g = _gradient(distance, by)
    return min(length, distance / g.norm()) * g / g.norm()


@pytest.fixture
def tiny_vit(tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    transformers.ViTModel(transformers.ViTConfig(image_size=8, patch_size=4, **sizes)).save_pretrained(tmp_path / "vit")
    return tmp_path / "vit"


def test_a_guide_normalises_as_its_processor_does(tiny_vit, tmp_path):
    transformers.ViTImageProcessor(size=8, do_normalize=False, rescale_factor=2 / 255).save_pretrained(tiny_vit)
    export_guide(str(tiny_vit), tmp_path / "guide", None, [])
    guide = json.loads((tmp_path / "guide" / "guide.json").read_text())
    assert (guide["mean"], guide["deviation"]) == (3 * [0], 3 * [0.5])


def test_a_processor_that_swaps_red_and_blue_is_refused(tiny_vit, tmp_path):
    transformers.MobileViTImageProcessor(size=8, crop_size=8).save_pretrained(tiny_vit)
    with pytest.raises(ExportError, match="reorders"):
        export_guide(str(tiny_vit), tmp_path / "guide", None, [])


class Quantizer(nn.Module):
    def forward(self, x):
        levels = functional.avg_pool2d(x, 2) * 8
        return (levels + (levels.round() - levels).detach()) / 8


@pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
def test_an_operator_whose_export_has_no_gradient_is_refused(refusal, constant_model, exporter, tmp_path):
    x = torch.zeros(1, 3, SIDE, SIDE)
    trace(Quantizer().eval(), {"x": x}, tmp_path / "operator.onnx", exporter)
    np.save(tmp_path / "y.npy", Quantizer()(x)[0].numpy())
    flags = ["--operator", tmp_path / "operator.onnx", "--model", constant_model(x[0].numpy(), [-1, 1])]
    assert "cannot steer" in refusal("solve", tmp_path / "y.npy", *flags, "-o", tmp_path / "out.npy")


@pytest.mark.parametrize("compare", ["features", "gram"])
def test_clip_guides_with_a_crop(priors, sample, starting_noise, amend, tmp_path, compare):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2, "num_hidden_layers": 3}
    clip = transformers.CLIPModel(
        transformers.CLIPConfig(text_config=sizes, vision_config=sizes | {"image_size": 24, "patch_size": 4})
    )
    randomize(clip)
    clip.eval().requires_grad_(False).save_pretrained(tmp_path / "clip")
    processor = transformers.CLIPImageProcessor(crop_size=24)
    processor.save_pretrained(tmp_path / "clip")
    export_guide(str(tmp_path / "clip"), tmp_path / "guide", compare, [2] if compare == "gram" else [])
    file = tmp_path / "guide" / "guide.json"
    amend(file, crop=[0.25, 0, 1, 0.5])
    levels = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    Image.fromarray(levels).save(tmp_path / "reference.png")
    mean, deviation = (torch.tensor(numbers).view(3, 1, 1) for numbers in (processor.image_mean, processor.image_std))

    def described(x):
        # PyTorch's antialiased filter is Keys's with a = -0.5. The padding stands in for a mirrored border.
        crop = x[..., :8, 4:]
        for axis in (2, 3):
            crop = torch.cat([crop.narrow(axis, 0, 2).flip(axis), crop, crop.narrow(axis, -2, 2).flip(axis)], axis)
        resized = functional.interpolate(crop, (36, 32), mode="bicubic", antialias=True)[..., 6:-6, 4:-4]
        output = clip.vision_model(pixel_values=((resized + 1) / 2 - mean) / deviation, output_hidden_states=True)
        patches = output.hidden_states[2][:, 1:]
        return patches.mT @ patches if compare == "gram" else functional.normalize(output.pooler_output)

    wanted = described(torch.from_numpy(levels).permute(2, 0, 1)[None] / 127.5 - 1)

    def relative(clean):
        return (described(clean) - wanted).norm() / wanted.norm()

    def dps(x, v, t, h):
        return 2 * _gradient(0.5 * relative(x - t * v) * x.numel() ** 0.5 / 4, x)

    def guide(x, v, t, h):
        clean, s, length = x - t * v, t - h, 0.05 * x.numel() ** 0.5
        if compare == "gram":
            return (1 - s) * _capped(relative(clean), clean, 6 * length * (1 - s) ** 2)
        return _capped(relative(clean), clean, 3 * length * s**8) + _capped(relative(clean), x, length * s)

    network, folder = priors[3]
    x = torch.from_numpy(starting_noise([3, SIDE, SIDE]))[None]
    flags = ["--match", f"mine={tmp_path / 'reference.png'}", "--network", f"mine={file}", "--weight", "mine=0.5"]
    for correction, settings in (
        (dps, ["--method", "dps", "--strength", 2]),
        (guide, ["--strength", 0.05, "--shift", 1, "--texture", 1]),
    ):
        got = sample("generate", "--model", folder, "--steps", STEPS, *settings, *flags)
        _assert_near(got, _run(network, x, correction), _run(network, x, lambda *_: 0))
