"""Which methods meet on which task."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .trials import Bench, Row, Trial
from .tuning import Settings, label, tune

LINEAR = [Trial("faces", task, "faces") for task in ("inpaint", "upscale", "deblur", "denoise", "colorize")]
PHOTO = Trial("photo", "upscale", "photos")
GUIDED = [Trial("faces", task, "faces") for task in ("segmentation", "sketch", "identity")]
STYLE = Trial("faces", "style", "styles")
SWEEP = [0.03, 0.1, 0.3, 0.5, 1, 1.5, 2]

PAPERS = ("fmps-gradient", "fmps-free")
RIVALS = ("piflow", "flower", "mpgd", "dps")
PASSES = 40

_STRENGTHS = {
    **{"fmps-gradient": 0.1, "fmps-free": 1, "fmps-gradient-raw": 20, "fmps-free-raw": 20},
    **{"piflow": 2, "mpgd": 4, "dps": 2, "fmps-flower": 4, "fmps-guide": 0.02},
}

Results = dict[Trial, dict[str, Row]]
"""The rows on the test pictures, by the names of their entrants."""


@dataclass(frozen=True)
class Entrant:
    """A method at 100 steps, as in the paper, or else within the default's passes."""

    method: str
    quick: bool = False

    @property
    def name(self) -> str:
        return f"{self.method} {PASSES}" if self.quick else self.method


def entrants(trial: Trial) -> list[Entrant]:
    found = [Entrant(method) for method in PAPERS]
    if not trial.is_linear:
        return [*found, Entrant("mpgd"), Entrant("dps"), Entrant("fmps-guide", quick=True)]
    found += [Entrant(method, quick=True) for method in (*RIVALS, "fmps-flower")]
    if trial in (*LINEAR[:3], PHOTO):
        found += [Entrant(method) for method in RIVALS]
    if trial.task == "upscale":
        found += [Entrant(f"{method}-raw") for method in PAPERS]
    return found


def best_settings(bench: Bench, trial: Trial, entrant: Entrant) -> Settings:
    """The paper's methods keep its schedule. Each other has all its settings tuned."""
    method = entrant.method
    settings: Settings = {"steps": 100} | ({"strength": _STRENGTHS[method]} if method in _STRENGTHS else {})
    if method.startswith(PAPERS):
        return tune(bench, trial, method, settings, ["strength"])
    if method == "fmps-guide":
        settings |= {"steps": PASSES // 2, "shift": 3, "texture": 0.5}
    elif not trial.is_linear:
        settings |= {"strength": 1, "shift": 1}
    elif entrant.quick:
        start = {"denoise": 0.1}.get(trial.task, 0.4 if trial == PHOTO else 0.8 if method == "piflow" else 1)
        settings |= {"steps": PASSES if method in ("flower", "mpgd") else PASSES // 2, "shift": 1, "start": start}
        settings |= {"texture": 0} if "flower" in method else {}
    else:  # At 100 steps, it starts from its best at fewer.
        settings = best_settings(bench, trial, Entrant(method, quick=True)) | {"steps": 100}
    return tune(bench, trial, method, settings, [key for key in settings if key != "steps"])


def run(bench: Bench, jobs: int, tune_only: bool) -> Results:
    trials = [*LINEAR, *GUIDED, STYLE, PHOTO]
    with ThreadPoolExecutor(jobs) as pool:
        best = {}
        for quick in (True, False):
            pairs = [(trial, entrant) for trial in trials for entrant in entrants(trial) if entrant.quick == quick]
            for (trial, entrant), settings in zip(
                pairs, pool.map(lambda p: best_settings(bench, *p), pairs), strict=True
            ):
                best[trial, entrant] = label(entrant.method, settings)
                print(trial.model, trial.task, best[trial, entrant], flush=True)
        if tune_only:
            return {}

        def test(trial: Trial) -> dict[str, Row]:
            labels = {"default": "default"} | {entrant.name: best[trial, entrant] for entrant in entrants(trial)}
            if not trial.is_linear:
                labels["unguided"] = "unguided"
            if trial in (LINEAR[1], STYLE):
                labels |= {f"{method} r {r}": label(method, {"strength": r}) for method in PAPERS for r in SWEEP}
            count = 2 if trial.task == "inpaint" or not trial.is_linear else 1
            return dict(zip(labels, bench.rows(trial, "test", list(labels.values()), count), strict=True))

        results = dict(zip(trials[:-1], pool.map(test, trials[:-1]), strict=True))
    return results | {PHOTO: test(PHOTO)}  # Its table has times, so it runs alone.
