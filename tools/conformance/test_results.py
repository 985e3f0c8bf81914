"""The parts of make_results.py. The search and the page get scores that are a known function of the settings."""

import json
import math

import pytest
from PIL import Image

from experiments.results import experiments, page, pictures


class Bowl:
    """Every method is best at a strength of 0.4 and a shift of 2, and `dps` is a decibel ahead."""

    def rows(self, trial, split, methods, count=1):
        return [self._row(trial, method) for method in methods]

    def _row(self, trial, label):
        method, *words = label.split(":")
        settings = {key: float(value) for key, value in (word.split("=") for word in words)}
        miss = abs(math.log(settings.get("strength", 0.4) / 0.4)) + abs(math.log(settings.get("shift", 2) / 2))
        scores = dict.fromkeys(["ssim", "perceptual", "kid", "oddness", "variety", "seconds", "prompt"], 0.5)
        scores |= {"psnr": 30 - miss + (method == "dps"), "distance": 1 + miss}
        return {"label": label, "scores": scores, "passes": 40, "bytes": 1e6, "adapter": "GPU", "features": "net"}


def test_a_work_folder_is_for_one_set_of_data(tmp_path):
    data, work = tmp_path / "data", tmp_path / "work"
    with pytest.raises(SystemExit, match=r"no \.png or \.jpg files"):
        pictures.prepare(data, work)
    for name in ("faces/train", "faces/test", "photos/train", "photos/test", "styles"):
        (data / name).mkdir(parents=True)
        Image.new("RGB", (64, 64)).save(data / name / "first.png")
    pictures.prepare(data, work)
    pictures.prepare(data, work)  # as when a stopped run goes on
    (data / "styles/first.png").rename(data / "styles/second.png")
    with pytest.raises(SystemExit, match="styles-test holds other pictures"):
        pictures.prepare(data, work)


def test_the_search_finds_the_best_settings():
    best = experiments.search(Bowl(), jobs=2)
    assert best["faces inpaint"]["mpgd"] == "mpgd:steps=40:strength=0.4:shift=2:start=0.8"


def test_the_page_says_where_we_lose(tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "BEST", tmp_path / "best.json")
    experiments.BEST.write_text(json.dumps(experiments.search(Bowl(), jobs=2)))
    page.write(experiments.test(Bowl(), jobs=2), tmp_path)
    text = (tmp_path / "results.md").read_text()
    assert "- Deblur: PSNR to `dps` (31.00 against 30.00)." in text
    assert "| deblur | +0.00 dB | 0.500 against 0.500 | -1.00 dB (`dps`) |" in text
