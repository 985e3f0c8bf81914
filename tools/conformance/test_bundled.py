"""The bundled models do what their cards say, and the script that trains them works."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from experiments.measures import command, holes, restoring
from experiments.measures.scenes import scenes
from training import faces
from training.traits import traits_of

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["faces", "photo"])
def test_a_model_is_under_5_megabytes_and_its_guides_under_3(name):
    sizes = {file.name: file.stat().st_size for file in (command.MODELS / name).glob("*.onnx")}
    guides = json.loads((command.MODELS / name / "model.json").read_text()).get("guides", {})
    assert sum(sizes.pop(guide["network"]) for guide in guides.values()) < 3e6
    assert sum(sizes.values()) < 5e6


@pytest.mark.parametrize(
    ("prompt", "traits"),
    [
        ("Long RED hair, no glasses.", {"hair": "red", "length": "long", "eyewear": "none"}),
        (
            "a dark-skinned person with white hair and shades",
            {"skin": "dark", "hair": "white", "eyewear": "sunglasses"},
        ),
        ("not bald, ginger, doesn't wear glasses", {"hair": "orange", "eyewear": "none"}),
        ("pale skin, dark hair, glasses", {"skin": "light", "hair": "black", "eyewear": "glasses"}),
    ],
)
def test_faces_follows_a_prompt(prompt, traits):
    (face,) = command.fmps("generate", "--prompt", prompt)
    assert traits_of(face).items() >= traits.items()


@pytest.mark.parametrize("task", restoring.TASKS, ids=lambda task: task.name)
def test_photo_beats_the_classical_method(task):
    truths = [np.pad(scenes()[3], [(32, 32), (32, 32), (0, 0)], mode="reflect")]
    ours, classical = (restoring.mean_psnr(truths, task, way) for way in (restoring.by_fmps(task), task.classical))
    assert ours > classical + 0.3


@pytest.mark.parametrize("scene", [0, 1, 4], ids=["pebbles", "grass", "grain"])
def test_a_hole_gets_the_detail_of_its_surroundings(scene):
    truth = scenes()[scene]
    mask, inside = holes.centre_hole(truth, 48), holes.centre_hole(truth, 40)
    (fill,) = command.fmps("inpaint", np.maximum(truth, mask[:, :, None]), "--mask", mask)
    assert holes.detail(fill, inside) == pytest.approx(holes.detail(truth, inside), rel=0.25)


def test_denoising_estimates_the_noise_of_a_jpeg(tmp_path):
    truth = scenes()[3]
    noisy = command.rounded(truth + np.random.default_rng(0).normal(0, 14, truth.shape))
    Image.fromarray(noisy).save(tmp_path / "noisy.jpg", quality=90)
    (result,) = command.fmps("denoise", tmp_path / "noisy.jpg")
    before = peak_signal_noise_ratio(truth, command.read(tmp_path / "noisy.jpg"))
    assert peak_signal_noise_ratio(truth, result) > before + 3


def test_training_writes_a_model_that_checks(fmps, tmp_path):
    for i, scene in enumerate(scenes()):
        Image.fromarray(scene).save(tmp_path / f"{i}.jpg")
    flags = ["--minutes", "0.02", "--batch", "1", "--checkpoint", tmp_path / "weights.pt", "-o", tmp_path / "model"]
    subprocess.run([sys.executable, ROOT / "tools" / "train.py", "photo", tmp_path, *flags], check=True)
    assert torch.load(tmp_path / "weights.pt")["head.weight"].abs().max() > 0
    assert "gradient within" in fmps("check", tmp_path / "model")


def test_training_a_guide_writes_one_file_and_overwrites_none(tmp_path):
    for i, scene in enumerate(scenes()):
        Image.fromarray(scene).save(tmp_path / f"{i}.jpg")
    flags = ["--steps", "2", "--batch", "4", "--checkpoint", tmp_path / "weights.pt", "-o", tmp_path / "new/style.onnx"]
    train = [sys.executable, ROOT / "tools" / "train_guide.py", "style", tmp_path, *flags]
    subprocess.run(train, check=True)
    (file,) = (tmp_path / "new").iterdir()
    (features,) = onnxruntime.InferenceSession(file).run(None, {"x": np.zeros((1, 3, 5, 7), np.float32)})
    assert features.shape == (1, 12, 5, 7)
    file.unlink()
    assert "weights.pt exists" in subprocess.run(train, capture_output=True, text=True).stderr


def test_a_batch_of_faces_has_only_their_own_traits(tmp_path):
    face = command.read(ROOT / "site" / "examples" / "face.png")
    Image.fromarray(face).save(tmp_path / "face.png")
    _, prompts = faces.Batches(tmp_path, 64)()
    assert {faces.VALUES[i] for i in prompts.sum(dim=0).nonzero()} == set(traits_of(face).items())
    assert (prompts.sum(dim=1) == 0).any()
