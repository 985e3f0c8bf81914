"""Fills in page.md with the tables."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import paper
from .experiments import GUIDED, LINEAR, PAPERS, PASSES, PHOTO, RIVALS, STYLE, SWEEP, Results
from .trials import Row, Trial
from .tuning import most_oddness

_FORMATS = {
    **{"psnr": "{:.2f}", "ssim": "{:.3f}", "perceptual": "{:.3f}", "kid": "{:.2f}", "distance": "{:.3f}"},
    **{"oddness": "{:.2f}", "variety": "{:.0f}", "prompt": "{:.0%}", "seconds": "{:.3f}"},
}
_RESTORED = ("psnr", "ssim", "perceptual", "kid")
_STEERED = ("distance", "oddness", "kid", "variety")


def _table(headings: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in [headings, ["---"] * len(headings), *lines])


def _cell(row: Row | None, scores: Sequence[str]) -> str:
    if row is None:
        return ""
    return " / ".join(_FORMATS[s].format(row["scores"][s]) for s in scores) if row["scores"] else "diverged"


def _name(entrant: str) -> str:
    return f"**{entrant}**" if entrant == "default" else f"`{entrant.split()[0]}`"


def _title(trial: Trial) -> str:
    return trial.task + (" with `photo`" if trial == PHOTO else "")


def _comparison(
    results: Results, trials: Sequence[Trial], entrants: Sequence[str], scores: Sequence[str]
) -> list[list[str]]:
    return [
        [_name(e), str(results[trials[0]][e]["passes"]), *(_cell(results[t].get(e), scores) for t in trials)]
        for e in entrants
    ]


def _score(results: Results, trial: Trial, entrant: str, score: str) -> float:
    scores = results[trial][entrant]["scores"]
    return float(scores[score]) if scores else {"psnr": 0, "ssim": 0, "prompt": 0}.get(score, float("inf"))


def _margins(results: Results) -> Iterator[list[str]]:
    for trial in (*LINEAR, PHOTO):
        ours = _score(results, trial, "default", "psnr")
        papers = max(_score(results, trial, e, "psnr") for e in PAPERS)
        rival = max(RIVALS, key=lambda m: _score(results, trial, f"{m} {PASSES}", "psnr"))
        lead = ours - _score(results, trial, f"{rival} {PASSES}", "psnr")
        looks = [
            _score(results, trial, "default", "perceptual"),
            min(_score(results, trial, e, "perceptual") for e in PAPERS),
        ]
        yield [
            _title(trial),
            f"{ours - papers:+.2f} dB",
            "{:.3f} against {:.3f}".format(*looks),
            f"{lead:+.2f} dB (`{rival}`)",
        ]


def _ratios(results: Results) -> Iterator[list[str]]:
    for trial in (*GUIDED, STYLE):
        unguided = _score(results, trial, "unguided", "distance")
        yield [trial.task, *(f"{_score(results, trial, e, 'distance') / unguided:.3f}" for e in ("default", *PAPERS))]


def _losses(results: Results) -> Iterator[str]:
    """Yields, for each task and score, the best other method where that is better than the default as printed."""
    for trial, rows in results.items():
        others = [e for e in rows if e.split()[0] in (*PAPERS, *RIVALS) and " r " not in e]
        found = []
        for score in ("psnr", "ssim", "perceptual") if trial.is_linear else ("distance", "oddness", "prompt"):
            if score not in rows["default"]["scores"]:
                continue
            pick = max if score in ("psnr", "ssim", "prompt") else min
            best = pick(["default", *others], key=lambda e, s=score, t=trial: _score(results, t, e, s))  # type: ignore[misc]
            theirs, ours = (_cell(rows[e], [score]) for e in (best, "default"))
            if theirs != ours:
                name = score.upper() if score in ("psnr", "ssim") else score
                found.append(f"{name} to {_name(best)} in {rows[best]['passes']} passes ({theirs} against {ours})")
        if found:
            yield f"- {_title(trial).capitalize()}: {'; '.join(found)}."


def _settings(results: Results) -> Iterator[list[str]]:
    for trial, rows in results.items():
        labels = [row["label"] for e, row in rows.items() if " r " not in e and e not in ("default", "unguided")]
        yield [_title(trial), " ".join(f"`{label}`" for label in labels)]


def write(results: Results, docs: Path) -> None:
    quick = ["default", *(f"{method} {PASSES}" for method in RIVALS)]
    steering, raw = ["default", *PAPERS, "mpgd", "dps", "unguided"], [f"{method}-raw" for method in PAPERS]
    costs, styles, upscaled = results[PHOTO], results[STYLE], results[LINEAR[1]]
    tasks = [trial.task for trial in LINEAR]
    fields = {
        "adapter": costs["default"]["adapter"],
        "features": costs["default"]["features"],
        "limit": most_oddness("sketch"),
        "style_limit": most_oddness("style"),
        "variety": _cell(results[LINEAR[0]]["default"], ["variety"]),
        "margins": _table(
            [
                "Task",
                "PSNR over the paper's better variant",
                "Perceptual distance",
                f"PSNR over the best rival in {PASSES} passes",
            ],
            _margins(results),
        ),
        "ratios": _table(["Distance, over that of unguided samples", "default", *map(_name, PAPERS)], _ratios(results)),
        "losses": "\n".join(_losses(results)),
        "restoring": _table(
            ["Method", "Passes", *tasks[:3]], _comparison(results, LINEAR[:3], [*quick, *PAPERS, *RIVALS], _RESTORED)
        ),
        "others": _table(
            ["Method", "Passes", *tasks[3:]], _comparison(results, LINEAR[3:], [*quick, *PAPERS], _RESTORED)
        ),
        "their_restoring": _table(
            ["The paper's SSIM / LPIPS / FID", *tasks[:3]], ([_name(m), *c] for m, c in paper.RESTORING.items())
        ),
        "guiding": _table(
            ["Method", "Passes", *(t.task for t in GUIDED)], _comparison(results, GUIDED, steering, _STEERED)
        ),
        "their_guiding": _table(
            ["The paper's distance", *(t.task for t in GUIDED)], ([_name(m), *c] for m, c in paper.GUIDING.items())
        ),
        "cost": _table(
            ["Method", "Passes", "`photo`", "Seconds", "GPU memory, MB", "`faces`", "The paper's SSIM / LPIPS / FID"],
            (
                [
                    _name(e),
                    costs[e]["passes"],
                    _cell(costs[e], _RESTORED),
                    _cell(costs[e], ["seconds"]),
                    round(costs[e]["bytes"] / 1e6),
                    _cell(upscaled[e], _RESTORED) if e in raw else "",
                    paper.COST.get(e, ""),
                ]
                for e in [*quick, *PAPERS, *raw, *RIVALS]
            ),
        ),
        "styling": _table(
            ["Method", "Passes", "Distance / prompt accuracy / oddness / variety", "The paper's distance / CLIP score"],
            (
                [
                    _name(e),
                    styles[e]["passes"],
                    _cell(styles[e], ("distance", "prompt", "oddness", "variety")),
                    paper.STYLING.get(e, ""),
                ]
                for e in steering
            ),
        ),
        "sweep": _table(
            ["r", *map(str, SWEEP)],
            (
                [f"{_name(method)}, {title}", *(_cell(rows[f"{method} r {r}"], scores) for r in SWEEP)]
                for title, rows, scores in (
                    ("upscale: PSNR", upscaled, ["psnr"]),
                    ("style: distance / oddness", styles, ["distance", "oddness"]),
                )
                for method in PAPERS
            ),
        ),
        "settings": _table(["Task", "Settings, as `fmps eval --method` takes them"], _settings(results)),
    }
    (docs / "results.md").write_text(Path(__file__).with_suffix(".md").read_text().format(**fields))
