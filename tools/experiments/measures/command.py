"""Runs bin/fmps on pictures in memory."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

FMPS = Path(__file__).parents[3] / "bin" / "fmps"
MODELS = Path(__file__).parents[3] / "models"


def fmps(*arguments: object) -> list[Pixels]:
    """Returns the pictures that a command makes. An argument that is an array is passed as a PNG file."""
    with tempfile.TemporaryDirectory() as folder:
        words = []
        for i, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                Image.fromarray(argument).save(file := f"{folder}/{i}.png", compress_level=1)
                argument = file
            words.append(str(argument))
        command = [str(FMPS), *words, "-o", f"{folder}/out.png"]
        names = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        return [read(Path(name)) for name in names]


def read(file: Path) -> Pixels:
    return np.asarray(Image.open(file).convert("RGB"))


def read_folder(folder: Path) -> list[Pixels]:
    return [read(file) for file in sorted(folder.iterdir()) if file.suffix in (".png", ".jpg")]


def rounded(levels: NDArray[np.floating]) -> Pixels:
    """Takes levels from 0 to 255."""
    return np.asarray(levels.clip(0, 255).round(), dtype=np.uint8)


def save_grid(rows: Sequence[Sequence[Pixels]], file: Path) -> None:
    Image.fromarray(np.vstack([np.hstack(row) for row in rows])).save(file, optimize=True)
