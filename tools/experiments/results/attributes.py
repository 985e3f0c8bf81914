"""Prompts for the shape of a face, and a judge of them that is blind to colour, which a style changes."""

import random
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from experiments.measures.command import MODELS
from training.parts import GLASSES, HAIR

_CHOICES = [("glasses", "no glasses"), ("a beard", "no beard"), ("long hair", "short hair")]


def prompt(chance: random.Random) -> str:
    return ", ".join(chance.choice(pair) for pair in _CHOICES)


def describe(files: list[Path]) -> list[list[str]]:
    """Returns the words that fit each face, by rule on the segmenter's parts. Guidance by a style does not use that."""
    faces = np.array([Image.open(file).convert("RGB").resize((64, 64), Image.Resampling.BICUBIC) for file in files])
    segmenter = onnxruntime.InferenceSession(MODELS / "faces" / "segmentation.onnx", providers=["CPUExecutionProvider"])
    (logits,) = segmenter.run(None, {"x": np.float32(faces.transpose(0, 3, 1, 2) / 127.5 - 1)})
    described = []
    for parts in logits.argmax(axis=1):
        hair = parts == HAIR
        below_ears = hair[42:, :18].sum() + hair[42:, 46:].sum()
        found = [(parts == GLASSES).sum() > 100, hair[49:53, 27:37].mean() > 0.3, below_ears > 16]
        described.append([yes if has else no for has, (yes, no) in zip(found, _CHOICES, strict=True)])
    return described


def prompt_accuracy(paintings: Path, results: Path) -> float:
    """Returns the share of the attributes asked for that were drawn."""
    prompts = sorted(paintings.glob("*.txt"))
    found = describe([results / f"{file.stem}.png.png" for file in prompts])
    return float(np.mean(np.array([file.read_text().split(", ") for file in prompts]) == np.array(found)))
