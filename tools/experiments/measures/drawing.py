"""How well `faces` draws: unpicked samples, their distance from the training pictures, and prompts."""

import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from training.traits import TRAITS, traits_of

from .command import Pixels, fmps, read_folder, save_grid

_WORDS = {
    "hair": {colour: f"{colour} hair" for colour in TRAITS["hair"]},
    "eyewear": {"none": "no glasses", "glasses": "glasses", "sunglasses": "sunglasses"},
    "skin": {tone: f"{tone} skin" for tone in TRAITS["skin"]},
    "beard": {"none": "no beard", "beard": "a beard"},
    "length": {"short": "short hair", "long": "long hair"},
}
_ALWAYS = ("hair", "eyewear")


def report(data: Path, model: Path) -> None:
    """Also writes the first 32 samples of the default seed to the model's samples.png."""
    samples = fmps("generate", "--model", model, "--count", 100)
    save_grid([samples[row * 8 :][:8] for row in range(4)], model / "samples.png")
    corners = np.stack(samples)[:, :8][:, :, [*range(8), *range(-8, 0)]]
    print(f"The top corners' mean level is {corners.mean():.1f} of 255.")

    training = read_folder(data / "train")
    for name, faces in (("Samples", samples), ("Held-out faces", read_folder(data / "test"))):
        nearest = _nearest(faces, training)
        print(f"{name}: nearest training picture at least {nearest.min():.1f}, median {np.median(nearest):.1f}")
    _report_prompts(model)


def _nearest(faces: list[Pixels], others: list[Pixels]) -> NDArray[np.float32]:
    """Returns each face's least root-mean-square difference from the others, in levels."""
    a, b = (np.stack(pictures).reshape(len(pictures), -1) - np.float32(200) for pictures in (faces, others))
    squares = np.einsum("ij,ij->i", a, a)[:, None] - 2 * a @ b.T + np.einsum("ij,ij->i", b, b)
    return np.asarray(np.sqrt(squares.min(axis=1).clip(0) / a.shape[1]))


def random_prompt(chance: random.Random) -> tuple[dict[str, str], str]:
    """Returns some traits, and words for them. It names a hair colour and eyewear, and each other half the time."""
    traits = [trait for trait in _WORDS if trait in _ALWAYS or chance.random() < 0.5]
    asked = {trait: chance.choice(list(_WORDS[trait])) for trait in traits}
    return asked, "a face with " + ", ".join(_WORDS[trait][value] for trait, value in asked.items())


def _report_prompts(model: Path) -> None:
    chance, results = random.Random(0), []
    for seed in range(100):
        asked, prompt = random_prompt(chance)
        found = traits_of(fmps("generate", "--model", model, "--prompt", prompt, "--seed", seed)[0])
        results.append({trait: found.get(trait) == value for trait, value in asked.items()})
    for trait in _WORDS:
        right = [result[trait] for result in results if trait in result]
        print(f"{trait}: {sum(right)} of {len(right)}")
    print(f"Both hair and eyewear: {sum(all(result[trait] for trait in _ALWAYS) for result in results)} of 100")
