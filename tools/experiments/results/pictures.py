"""Cuts the sets to tune and to test on out of the data."""

import random
from pathlib import Path

from PIL import Image

from .attributes import prompt

TUNED_ON, TESTED_ON, REAL = 16, 32, 200


def _read(folder: Path, count: int) -> list[tuple[str, Image.Image]]:
    files = sorted([*folder.glob("*.png"), *folder.glob("*.jpg")])[:count]
    if not files:
        raise SystemExit(f"there are no .png or .jpg files in {folder}")
    return [(file.stem, Image.open(file).convert("RGB")) for file in files]


def _crops(pictures: list[tuple[str, Image.Image]], each: int, side: int | None) -> list[tuple[str, Image.Image]]:
    """Cuts squares at random places. With no side, they have three quarters of the picture's shorter one."""
    chance, crops = random.Random(0), []
    for i, (name, picture) in ((i, named) for i in range(each) for named in pictures):
        size = side or min(picture.size) * 3 // 4
        left, top = (chance.randint(0, length - size) for length in picture.size)
        crops.append((f"{i}-{name}", picture.crop((left, top, left + size, top + size))))
    return crops


def prepare(data: Path, work: Path) -> None:
    """There are only six paintings, and all are for the test. So a style is tuned on photographs."""
    sets = {
        "faces-train": _read(data / "faces/train", TUNED_ON),
        "faces-test": _read(data / "faces/test", TESTED_ON),
        "real-train": _read(data / "faces/train", REAL),
        "real-test": _read(data / "faces/test", REAL),
        "photos-train": _crops(_read(data / "photos/train", TUNED_ON), 1, 64),
        "photos-test": _crops(_read(data / "photos/test", TESTED_ON // 2), 2, 64),
        "styles-train": _crops(_read(data / "photos/train", TUNED_ON), 1, None),
        "styles-test": _crops(_read(data / "styles", 6), 6, None)[:TESTED_ON],
    }
    chance = random.Random(0)
    for name, pictures in sets.items():
        if not {file.stem for file in (work / name).glob("*.png")} <= {stem for stem, _ in pictures}:
            raise SystemExit(f"{work / name} holds other pictures, which would be scored too; choose another --work")
        (work / name).mkdir(parents=True, exist_ok=True)
        for stem, picture in pictures:
            if name.startswith("styles"):
                (work / name / f"{stem}.txt").write_text(prompt(chance))
                picture = picture.resize((128, 128), Image.Resampling.BICUBIC)
            picture.save(work / name / f"{stem}.png")
