"""Reads a file with bin/fmps, Pillow and ImageMagick, as RGBA from 0 to 255 with no profile applied."""

import json
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from PIL import Image, ImageOps

from .command import FMPS

Levels = NDArray[np.float64]

EQUAL = "within 1 level"
JPEG_ROUNDING = 3


def by_pillow(file: Path, page: int = 0) -> Levels | None:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file) as opened:
            opened.seek(page)
            picture = ImageOps.exif_transpose(opened)
            if picture.mode.startswith("I"):
                grey = np.asarray(picture) / 257
                return np.dstack([grey, grey, grey, np.full_like(grey, 255)])
            return np.asarray(picture.convert("RGBA"), dtype=np.float64)
    except (OSError, ValueError, SyntaxError):
        return None


def by_imagemagick(file: Path, page: int = 0) -> Levels | None:
    numbers = ["-set", "colorspace", "sRGB", "-depth", "16", "-endian", "LSB", "-print", "%h %w\n", "rgba:-"]
    read = subprocess.run(["convert", f"{file}[{page}]", "-auto-orient", *numbers], capture_output=True, check=False)
    size, _, data = read.stdout.partition(b"\n")
    if not data or b"Premature end" in read.stderr:
        return None
    return np.array(np.frombuffer(data, "<u2").reshape(*map(int, size.split()), 4) / 257)


def _difference(got: Levels | None, want: Levels | None) -> float:
    """Leaves out the colour of what cannot be seen."""
    if got is None or want is None or got.shape != want.shape:
        return np.inf
    errors = np.abs(got - want)
    errors[got[..., 3] == 0, :3] = 0
    return float(errors.max())


def unchanging(folder: Path) -> list[object]:
    """Writes a model whose one step gives back the measured picture, and returns the flags for that step."""
    graph = onnx.parser.parse_model(
        """<opset_import: ["" : 18]>
        unchanging (float[1, 3, rows, columns] x, float[1] t) => (float[1, 3, rows, columns] v)
        <float one = {1}> { share = Sub(t, one) v = Div(x, share) }"""
    )
    onnx.save(graph, folder / "model.onnx")
    config = {"format": 1, "name": "unchanging", "velocity": "model.onnx", "prediction": "velocity", "range": [-1, 1]}
    tiles = {"shape": [3, 512, 512], "tiles": {"multiple": 1, "margin": 1}, "time": {"noise": 1, "data": 0}}
    (folder / "model.json").write_text(json.dumps(config | tiles))
    return ["--model", folder, "--method=euler", "--start=0", "--steps=1", "--noise=0"]


def judge(file: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        job = ["denoise", file, *unchanging(Path(folder)), "-o", f"{folder}/out.png"]
        run = subprocess.run([FMPS, *map(str, job)], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            if by_pillow(file) is None and by_imagemagick(file) is None:
                return "refused, as by both"
            return "refused as unsupported" if "is unsupported" in run.stderr else f"WRONG: {run.stderr}"
        worst = 0.0
        for page, result in enumerate(map(Path, run.stdout.splitlines())):
            error = _difference(by_pillow(result), by_pillow(file, page))
            if error > 1:
                error = min(error, _difference(by_imagemagick(result), by_imagemagick(file, page)))
            worst = max(worst, error)
    if worst <= 1:
        return EQUAL
    is_jpeg = file.read_bytes().startswith(b"\xff\xd8")
    return f"a JPEG within {JPEG_ROUNDING} levels" if is_jpeg and worst <= JPEG_ROUNDING else f"WRONG by {worst}"
