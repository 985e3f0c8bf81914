"""Fills in page.md with the tables."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import paper
from .experiments import GUIDED, INPAINT, LINEAR, PAPERS, PHOTO, RIVALS, STYLE, SWEEP, Results, methods_on, sweep_label
from .trials import Row, Trial
from .tuning import most_oddness

_FORMATS = {
    **{"psnr": "{:.2f}", "ssim": "{:.3f}", "perceptual": "{:.3f}", "kid": "{:.2f}", "distance": "{:.3f}"},
    **{"oddness": "{:.2f}", "variety": "{:.0f}", "prompt": "{:.0%}", "seconds": "{:.2f}"},
}
_LARGER_IS_BETTER = ("psnr", "ssim", "prompt")
_RESTORED = ("psnr", "ssim", "perceptual", "kid")

Line = Sequence[object]


def _table(headings: Sequence[str], lines: Iterable[Line]) -> str:
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in [headings, ["---"] * len(headings), *lines])


def _cell(row: Row, *scores: str) -> str:
    return " / ".join(_FORMATS[s].format(row["scores"][s]) for s in scores) if row["scores"] else "diverged"


def _name(method: str) -> str:
    return {"default": "**default**", "unguided": "unguided"}.get(method, f"`{method}`")


def _title(trial: Trial) -> str:
    return trial.task + (" with `photo`" if trial == PHOTO else "")


def _best(rows: dict[str, Row], methods: Iterable[str], score: str) -> str:
    """A method that diverged is the worst, and the first wins a tie."""
    sign = -1 if score in _LARGER_IS_BETTER else 1
    return min(methods, key=lambda m: sign * rows[m]["scores"][score] if rows[m]["scores"] else float("inf"))


def _comparison(results: Results, trials: Sequence[Trial], scores: Sequence[str], *more: str) -> str:
    lines = (
        [_name(m), results[trials[0]][m]["passes"], *(_cell(results[trial][m], *scores) for trial in trials)]
        for m in ["default", *methods_on(trials[0]), *more]
    )
    return _table(["Method", "Passes", *map(_title, trials)], lines)


def _theirs(heading: str, trials: Sequence[Trial], figures: dict[str, list[str]]) -> str:
    return _table([heading, *map(_title, trials)], ([_name(method), *cells] for method, cells in figures.items()))


def _margins(results: Results) -> Iterator[Line]:
    for trial in (*LINEAR, PHOTO):
        rows = results[trial]
        variant, rival = _best(rows, PAPERS, "psnr"), _best(rows, RIVALS, "psnr")
        leads = [rows["default"]["scores"]["psnr"] - rows[method]["scores"]["psnr"] for method in (variant, rival)]
        looks = [_cell(rows[method], "perceptual") for method in ("default", _best(rows, PAPERS, "perceptual"))]
        yield [_title(trial), f"{leads[0]:+.2f} dB", " against ".join(looks), f"{leads[1]:+.2f} dB ({_name(rival)})"]


def _ratios(results: Results) -> Iterator[Line]:
    for trial in (*GUIDED, STYLE):
        rows = results[trial]
        unguided = rows["unguided"]["scores"]["distance"]
        ratios = (f"{rows[method]['scores']['distance'] / unguided:.3f}" for method in ("default", *PAPERS))
        yield [trial.task, *ratios, _cell(rows["default"], "variety")]


def _losses(results: Results) -> Iterator[str]:
    """Yields, for each task and score, the best other method where that is better than the default as printed."""
    for trial, rows in results.items():
        found = []
        for score in _RESTORED[:3] if trial.is_linear else ("distance", "oddness", *(["prompt"] * (trial == STYLE))):
            best = _best(rows, ["default", *methods_on(trial)], score)
            theirs, ours = _cell(rows[best], score), _cell(rows["default"], score)
            if theirs != ours:
                name = score.upper() if score in ("psnr", "ssim") else score
                found.append(f"{name} to {_name(best)} ({theirs} against {ours})")
        if found:
            yield f"- {_title(trial).capitalize()}: {'; '.join(found)}."


def _costs(rows: dict[str, Row]) -> Iterator[Line]:
    for method, row in rows.items():
        cost = [_cell(row, "seconds"), round(row["bytes"] / 1e6)]
        yield [_name(method), row["passes"], _cell(row, *_RESTORED), *cost, paper.COST.get(method, "")]


def _styles(rows: dict[str, Row]) -> Iterator[Line]:
    for method in ["default", *methods_on(STYLE), "unguided"]:
        ours = _cell(rows[method], "distance", "prompt", "oddness")
        yield [_name(method), rows[method]["passes"], ours, paper.STYLING.get(method, "")]


def write(results: Results, docs: Path) -> None:
    default, styled = results[PHOTO]["default"], "Distance / prompt accuracy / oddness"
    swept = [_cell(results[STYLE][sweep_label(r)], "distance", "prompt", "oddness") for r in SWEEP]
    settings = ([_title(t), " ".join(f"`{results[t][m]['label']}`" for m in methods_on(t))] for t in results)
    fields = {
        "adapter": default["adapter"],
        "features": default["features"],
        "limit": most_oddness("sketch"),
        "style_limit": most_oddness("style"),
        "variety": _cell(results[INPAINT]["default"], "variety"),
        "margins": _table(
            ["Task", "PSNR over the paper's better variant", "Perceptual distance", "PSNR over the best rival"],
            _margins(results),
        ),
        "ratios": _table(["Task", "default", *map(_name, PAPERS), "The default's variety"], _ratios(results)),
        "losses": "\n".join(_losses(results)),
        "restoring": _comparison(results, LINEAR, _RESTORED),
        "their_restoring": _theirs("The paper's SSIM / LPIPS / FID", LINEAR, paper.RESTORING),
        "guiding": _comparison(results, GUIDED, ("distance", "oddness", "kid"), "unguided"),
        "their_guiding": _theirs("The paper's distance", GUIDED, paper.GUIDING),
        "cost": _table(
            ["Method", "Passes", "As in Table 1", "Seconds", "GPU memory, MB", "The paper's SSIM / LPIPS / FID"],
            _costs(results[PHOTO]),
        ),
        "styling": _table(["Method", "Passes", styled, "The paper's distance / CLIP score"], _styles(results[STYLE])),
        "sweep": _table(["r", *map(str, SWEEP)], [[styled, *swept]]),
        "settings": _table(["Task", "Settings, as `fmps eval --method` takes them"], settings),
    }
    (docs / "results.md").write_text(Path(__file__).with_suffix(".md").read_text().format(**fields))
