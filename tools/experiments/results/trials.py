"""Runs `fmps eval`, and remembers each row so that a stopped run goes on where it was."""

import hashlib
import json
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.measures.command import FMPS, MODELS

from .attributes import prompt_accuracy

Row = dict[str, Any]
"""A method's entry in results.json, without the pictures."""


@dataclass(frozen=True)
class Trial:
    """A task of a model, on one of the sets that pictures.py makes."""

    model: str
    task: str
    pictures: str

    def __str__(self) -> str:
        return f"{self.model} {self.task}"

    @property
    def is_linear(self) -> bool:
        return self.task not in ("sketch", "segmentation", "identity", "style")


class Bench:
    def __init__(self, work: Path, features: Path) -> None:
        self.work, self.features, self.lock = work, features, threading.Lock()
        # Rows hold only for one program, one set of weights and one set of pictures.
        sources = [
            FMPS,
            *sorted(MODELS.glob("*/*.onnx")),
            features,  # a file or a folder
            *sorted(features.glob("model.*")),
            *sorted([*work.glob("*-train/*"), *work.glob("*-test/*")]),
        ]
        fingerprint = hashlib.sha256(b"".join(file.read_bytes() for file in sources if file.is_file())).hexdigest()
        self.file = work / f"rows-{fingerprint[:12]}.json"
        self.known: dict[str, Row] = json.loads(self.file.read_text()) if self.file.exists() else {}

    def rows(self, trial: Trial, split: str, methods: Sequence[str], count: int = 1) -> list[Row]:
        """Returns a row for each method, on the split "train" or "test"."""
        config = json.loads((MODELS / trial.model / "model.json").read_text())
        defaults = hashlib.sha256(json.dumps(config["defaults"].get(trial.task)).encode()).hexdigest()[:8]
        keys = {
            method: " ".join([trial.model, trial.task, split, str(count), method, defaults * (method == "default")])
            for method in methods
        }
        if missing := [method for method, key in keys.items() if key not in self.known]:
            rows = self._evaluate(trial, split, missing, count)
            with self.lock:
                self.known |= {keys[row["label"]]: row for row in rows}
                (partial := self.file.with_suffix(".partial")).write_text(json.dumps(self.known))
                partial.replace(self.file)
        return [self.known[keys[method]] for method in methods]

    def _evaluate(self, trial: Trial, split: str, methods: list[str], count: int) -> list[Row]:
        pictures = self.work / f"{trial.pictures}-{split}"
        with tempfile.TemporaryDirectory() as scratch:
            output = self.work / "sheets" / f"{trial.model}-{trial.task}-{count}" if split == "test" else Path(scratch)
            flags = {
                "--model": MODELS / trial.model,
                "--task": trial.task,
                "--method": ",".join(methods),
                "--count": count,
            }
            flags |= {"--features": self.features, "-o": output}
            if trial.task == "style":
                flags["--guidance"] = 1
            if not trial.is_linear:
                flags["--real"] = self.work / f"real-{split}"
            (output / "results.json").unlink(missing_ok=True)
            # A method that diverges fails the command, and still has its row.
            done = subprocess.run(
                [FMPS, "eval", pictures, *(str(word) for flag in flags.items() for word in flag)],
                capture_output=True,
                text=True,
            )
            if not (output / "results.json").exists():
                raise SystemExit(done.stderr)
            report = json.loads((output / "results.json").read_text())
            for row in report["methods"]:
                del row["pictures"]
                row |= {"adapter": report["adapter"], "features": report["features"]}
                if row["scores"] and trial.task == "style" and split == "test":
                    row["scores"]["prompt"] = prompt_accuracy(pictures, output / row["label"].replace(":", ","))
            return list(report["methods"])
