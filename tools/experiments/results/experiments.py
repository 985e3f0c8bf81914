"""Which methods meet on which task."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .trials import Bench, Row, Trial
from .tuning import Settings, label, tune

INPAINT, UPSCALE, DEBLUR = LINEAR = [Trial("faces", task, "faces") for task in ("inpaint", "upscale", "deblur")]
PHOTO = Trial("photo", "upscale", "photos")
GUIDED = [Trial("faces", task, "faces") for task in ("segmentation", "sketch", "identity")]
STYLE = Trial("faces", "style", "styles")
TRIALS = [*LINEAR, *GUIDED, STYLE, PHOTO]

PAPERS = ("fmps-gradient", "fmps-free")
ABLATION = "fmps-free-raw"
RIVALS = ("piflow", "flower", "mpgd", "dps")
PASSES = 40
SWEEP = [0.3, 0.6, 1, 2]

BEST = Path(__file__).with_name("best.json")
"""Each method's best settings on each task, as `fmps eval --method` takes them."""

_FIRST_STRENGTHS = {"fmps-gradient": 0.1, "fmps-free": 2, ABLATION: 100, "piflow": 2, "mpgd": 10, "dps": 4}

Best = dict[str, dict[str, str]]
Results = dict[Trial, dict[str, Row]]
"""The rows on the test pictures, by method."""


def methods_on(trial: Trial) -> list[str]:
    rivals = RIVALS if trial.is_linear else ("mpgd", "dps")
    return [*PAPERS, *([ABLATION] if trial == PHOTO else []), *rivals]


def best_settings(bench: Bench, trial: Trial, method: str) -> Settings:
    """The paper's methods keep its 100 even steps. A rival has the default's passes, and all its settings tuned."""
    settings: Settings = {"strength": _FIRST_STRENGTHS[method]} if method != "flower" else {"texture": 0}
    if method not in RIVALS:
        return tune(bench, trial, method, {"steps": 100, **settings}, ["strength"])
    settings["shift"] = 1
    if trial.is_linear:
        settings["start"] = 0.4 if trial == PHOTO else 0.8
    steps = PASSES if method in ("flower", "mpgd") else PASSES // 2
    return tune(bench, trial, method, {"steps": steps, **settings}, list(settings))


def search(bench: Bench, jobs: int) -> Best:
    def on(trial: Trial) -> dict[str, str]:
        return {method: label(method, best_settings(bench, trial, method)) for method in methods_on(trial)}

    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip(map(str, TRIALS), pool.map(on, TRIALS), strict=True))


def sweep_label(strength: float) -> str:
    return label("fmps-free", {"steps": 100, "strength": strength})


def test(bench: Bench, jobs: int) -> Results:
    best: Best = json.loads(BEST.read_text())

    def on(trial: Trial) -> dict[str, Row]:
        labels = best[str(trial)] | ({} if trial.is_linear else {"unguided": "unguided"})
        if trial == STYLE:
            labels |= {sweep_label(r): sweep_label(r) for r in SWEEP}
        (default,) = bench.rows(trial, "test", ["default"], count=1 if trial in (UPSCALE, DEBLUR, PHOTO) else 2)
        return {"default": default} | {name: bench.rows(trial, "test", [text])[0] for name, text in labels.items()}

    with ThreadPoolExecutor(jobs) as pool:
        results = dict(zip(TRIALS[:-1], pool.map(on, TRIALS[:-1]), strict=True))
    return results | {PHOTO: on(PHOTO)}  # Its table has times, so it runs alone.
