"""Fine-tuning by the command line, and its result in onnxruntime."""

from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from experiments.measures.command import MODELS

FACES = Path(__file__).parents[2] / "internal" / "testkit" / "faces64"


def _read(folder):
    return np.stack([np.asarray(Image.open(file).convert("RGB"), float) for file in sorted(folder.glob("*.png"))])


def test_grey_faces_turn_the_samples_grey(fmps, tmp_path):
    for name in ("grey", "after"):
        (tmp_path / name).mkdir()
    fmps("generate", "--model", FACES, "--count", 50, "--steps", 10, "-o", tmp_path / "grey" / "face.png")
    before = _read(tmp_path / "grey")
    for file in (tmp_path / "grey").iterdir():
        Image.open(file).convert("L").save(file)
    fmps("train", tmp_path / "grey", "--from", FACES, "--steps", 200, "-o", tmp_path / "tuned")
    fmps("generate", "--model", tmp_path / "tuned", "--count", 8, "--seed", 1, "-o", tmp_path / "after" / "face.png")
    after = _read(tmp_path / "after")
    assert np.ptp(after, axis=3).mean() < 0.1 * np.ptp(before, axis=3).mean()
    typical = _read(tmp_path / "grey").mean(axis=0).ravel()
    assert np.median([np.corrcoef(face.ravel(), typical)[0, 1] for face in after]) > 0.7, "they are still faces"


def test_onnxruntime_runs_what_was_trained(fmps, sample, starting_noise, amend, tmp_path):
    """`photo` has 16-bit weights, and learns from crops."""
    (tmp_path / "set").mkdir()
    Image.new("RGB", (70, 90), "teal").save(tmp_path / "set" / "flat.png")
    flags = ["--steps", 3, "--batch", 1, "--rate", 0.01]
    fmps("train", tmp_path / "set", "--from", "photo", *flags, "-o", tmp_path / "tuned")
    amend(tmp_path / "tuned" / "model.json", shape=[3, 64, 64])
    x = starting_noise([3, 64, 64])[None]

    def step(folder):
        session = onnxruntime.InferenceSession(folder / "model.onnx")
        return (x - session.run(None, {"x": x, "t": np.ones(1, np.float32)})[0])[0]

    got = sample("generate", "--model", tmp_path / "tuned", "--steps", 1)
    assert np.abs(got - step(tmp_path / "tuned")).max() < 1e-3
    assert np.abs(got - step(MODELS / "photo")).max() > 1e-2
