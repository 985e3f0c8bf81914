"""Reads a cartoon face's traits from its pixels, by rule.

The faces are aligned and drawn in a small flat palette, so colours at known places tell all. The
same rules caption the training pictures and judge the model's samples.
"""

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]
Face = NDArray[np.uint8]  # 128 rows, 128 columns, RGB

HAIR: dict[Colour, str] = {
    (255, 222, 138): "blond",
    (255, 187, 77): "blond",
    (216, 154, 50): "blond",
    (237, 111, 47): "orange",
    (192, 74, 42): "red",
    (161, 83, 50): "brown",
    (91, 51, 28): "brown",
    (30, 21, 20): "black",
    (144, 164, 174): "grey",
    (224, 224, 224): "white",
}
SKIN: dict[Colour, str] = {
    (251, 219, 209): "light",
    (246, 216, 193): "light",
    (251, 205, 182): "light",
    (238, 175, 148): "light",
    (240, 192, 146): "medium",
    (227, 180, 126): "medium",
    (217, 161, 110): "medium",
    (199, 139, 93): "medium",
    (170, 116, 84): "dark",
    (136, 89, 75): "dark",
    (96, 61, 48): "dark",
}

TRAITS: dict[str, list[str]] = {
    "hair": list(dict.fromkeys(HAIR.values())),
    "skin": list(dict.fromkeys(SKIN.values())),
    "eyewear": ["none", "glasses", "sunglasses"],
    "beard": ["none", "beard"],
    "length": ["bald", "short", "long"],
}
"""The values of each trait. The network's prompt input has one number for each, in this order."""

PALETTE = np.array([*HAIR, *SKIN, (255, 255, 255)])
_TOLERANCE = 14


class Paints:
    """Which of the palette's colours each pixel has, or -1, and which are the face's skin and hair."""

    def __init__(self, face: Face) -> None:
        distances = np.abs(face[:, :, None].astype(int) - PALETTE).max(axis=-1)
        self.index = index = np.where(distances.min(axis=-1) <= _TOLERANCE, distances.argmin(axis=-1), -1)
        self.skin = len(HAIR) + int(np.median(distances[70:78, 60:68, len(HAIR) : -1], axis=(0, 1)).argmin())
        self.off_skin = distances[:, :, self.skin]

        # Outlines and lenses are black too. Only areas count, and none around the eyes.
        self.areas = np.where((index == np.roll(index, 2, 0)) & (index == np.roll(index, 2, 1)), index, -1)
        self.areas[54:80, 34:94] = -1
        self.hair = int(np.argmax([(self.areas == i).sum() for i in range(len(HAIR))]))


def traits_of(face: Face) -> dict[str, str]:
    """Returns the traits that are clear. Stubble, say, is neither a beard nor none, and is left out."""
    paints = Paints(face)
    hair, off_skin = paints.areas == paints.hair, paints.off_skin
    found = {
        "hair": list(HAIR.values())[paints.hair] if hair[:80].sum() >= 150 else None,
        "skin": list(SKIN.values())[paints.skin - len(HAIR)],
        "eyewear": _eyewear(face, off_skin),
        "beard": _beard(paints.index == paints.hair, off_skin),
        "length": _length(hair, off_skin),
    }
    return {trait: value for trait, value in found.items() if value is not None}


def _eyewear(face: Face, off_skin: NDArray[np.int64]) -> str:
    whites = face[66:70, [44, 45, 53, 54, 73, 74, 82, 83]].min(axis=-1)
    if np.quantile(whites, 0.75) < 205:
        return "sunglasses"
    bridge = off_skin[58:69, 62:66].min(axis=1).max()
    return "glasses" if bridge > 18 else "none"


def _beard(hair: NDArray[np.bool_], off_skin: NDArray[np.int64]) -> str | None:
    if hair[98:106, 54:74].mean() > 0.45:
        return "beard"
    chin, lip = off_skin[99:103, 59:69], off_skin[85:88, [*range(53, 58), *range(70, 75)]]
    return "none" if max((chin > _TOLERANCE).mean(), (lip > _TOLERANCE).mean()) < 0.15 else None


def _length(hair: NDArray[np.bool_], off_skin: NDArray[np.int64]) -> str | None:
    if (off_skin[24:36, 52:76] <= _TOLERANCE).mean() > 0.6:
        return "bald"
    below_ears = hair[84:, :36].sum() + hair[84:, 92:].sum()
    return "long" if below_ears > 120 else "short" if below_ears < 10 else None
