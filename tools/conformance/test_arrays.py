"""Models of one and two channels, from PyTorch to the files that NumPy writes and reads."""

import numpy as np
import pytest
import torch
from PIL import Image

from fmps_export import CONVENTIONS, export_model

SIDE, VARIANCE = 12, 9.0


class WhitePrior(torch.nn.Module):
    """The exact velocity for independent values of deviation 3, far beyond the range that is shown."""

    def forward(self, x, t):
        return x * (t - (1 - t) * VARIANCE) / ((1 - t) ** 2 * VARIANCE + t**2)


@pytest.fixture(scope="module", params=[1, 2])
def channels(request):
    return request.param


@pytest.fixture(scope="module")
def model(channels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("white")
    export_model(WhitePrior(), folder, CONVENTIONS["flow"] | {"shape": [channels, SIDE, SIDE]})
    return folder


@pytest.fixture
def field(channels):
    return 3 * np.random.default_rng(0).normal(size=(channels, SIDE, SIDE)).astype(np.float32)


def test_numbers_are_neither_clamped_nor_rounded(sample, model, field, tmp_path):
    hole = np.zeros((SIDE, SIDE), bool)
    hole[2:5, 3:9] = True
    np.save(tmp_path / "hole.npy", hole)
    np.save(tmp_path / "in.npy", np.where(hole, np.nan, field))
    filled = sample("inpaint", tmp_path / "in.npy", "--mask", tmp_path / "hole.npy", "--model", model)
    assert filled.dtype == np.float32
    assert np.array_equal(filled[:, ~hole], field[:, ~hole])
    assert np.abs(filled[:, hole]).max() > 2

    np.save(tmp_path / "in.npy", field)
    met = sample("denoise", tmp_path / "in.npy", "--noise", 0, "--strength", 100, "--model", model)
    assert np.abs(met - field).max() < 0.05


def test_every_way_to_save_an_array_gives_the_same_result(sample, model, field, tmp_path):
    field = field.astype(np.float16).astype(np.float32)
    forms = {
        "plain": field,
        "float64": field.astype(np.float64),
        "float16": field.astype(np.float16),
        "big-endian": field.astype(">f4"),
        "Fortran order": np.asfortranarray(field),
        "a batch of one": field[None],
        "channels last": field.transpose(1, 2, 0).copy(),
        "no channel axis": field[0] if len(field) == 1 else field[0] + 1j * field[1],
    }
    forms["no channel axis, in a batch"] = forms["no channel axis"][None]
    results = {}
    for name, array in forms.items():
        np.save(tmp_path / "in.npy", array)
        results[name] = sample("denoise", tmp_path / "in.npy", "--steps", 2, "--model", model)
    assert [name for name, result in results.items() if not np.array_equal(result, results["plain"])] == []


def test_a_picture_shows_the_value_or_the_magnitude(fmps, sample, model, channels, tmp_path):
    array = sample("generate", "--model", model)
    fmps("generate", "--model", model, "-o", tmp_path / "out.png")
    shown = (array[0] + 1) / 2 if channels == 1 else np.hypot(*array)
    assert np.abs(np.asarray(Image.open(tmp_path / "out.png").convert("L")) - 255 * shown.clip(0, 1)).max() <= 0.51


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((5, SIDE, SIDE)), "has 5 channels"),
        (np.zeros((3, 2, SIDE, SIDE)), "is not one picture"),
        (np.zeros(7), "is not one picture"),
        (np.zeros((0, 3)), "empty"),
        (np.array([["a"]]), "is not a number"),
        (np.array([[None]]), "is not a number"),
    ],
)
def test_a_wrong_array_is_named(refusal, model, tmp_path, array, message):
    np.save(tmp_path / "in.npy", array)
    assert message in refusal("denoise", tmp_path / "in.npy", "--model", model, "-o", tmp_path / "out.npy")


def test_unscaled_levels_are_refused(refusal, model, field, tmp_path):
    np.save(tmp_path / "in.npy", np.full(field.shape, 200, np.uint8))
    assert "holds integers from 200" in refusal(
        "denoise", tmp_path / "in.npy", "--model", model, "-o", tmp_path / "out.npy"
    )


def test_half_a_file_is_refused(refusal, model, field, tmp_path):
    np.save(tmp_path / "in.npy", field)
    (tmp_path / "in.npy").write_bytes((tmp_path / "in.npy").read_bytes()[:-40])
    assert "cut short" in refusal("denoise", tmp_path / "in.npy", "--model", model, "-o", tmp_path / "out.npy")
