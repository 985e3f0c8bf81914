"""Reads a cartoon face's parts and main lines from its pixels, by rule. The guides learn from these."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .traits import Face, Paints, traits_of

PARTS = ["background", "face", "hair", "glasses"]
"""The face includes the eyes and the mouth, and the hair any beard, so that a rough map can be right."""

BACKGROUND, FACE, HAIR, GLASSES = range(len(PARTS))

Parts = NDArray[np.uint8]

_EYES = np.s_[57:80, 33:95]
_FEATURES = (np.s_[52:80, 41:87], np.s_[80:98, 52:76])
_NEAR = 3
"""The distance from a line, in pixels, at which its nearness is a half."""


def parts_of(face: Face) -> Parts:
    paints = Paints(face)
    skin = paints.index == paints.skin
    hair = ndimage.binary_opening(paints.index == paints.hair, np.ones((3, 3)))
    inner = np.zeros_like(skin)
    for area in _FEATURES:
        inner[area] = True
    white = ndimage.binary_opening(face.min(axis=-1) > 250, np.ones((3, 3)), border_value=1)
    white[52:98, 33:95] &= ndimage.binary_propagation(white & (np.arange(128) % 127 == 0), mask=white)[52:98, 33:95]

    # Outlines and highlights join the nearest part.
    unknown = len(PARTS)
    parts = np.select([hair, skin | inner, white], [HAIR, FACE, BACKGROUND], unknown).astype(np.uint8)
    parts = parts[tuple(ndimage.distance_transform_edt(parts == unknown, return_indices=True)[1])]
    if traits_of(face)["eyewear"] != "none":
        parts[_EYES][_lenses((paints.off_skin > 18)[_EYES], (hair | white)[_EYES])] = GLASSES
    return np.asarray(ndimage.median_filter(parts, 3))


def _lenses(not_skin: NDArray[np.bool_], other: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Black lenses pass for hair, so that counts only beside the face."""
    not_skin[:, :7] &= ~other[:, :7]
    not_skin[:, -7:] &= ~other[:, -7:]
    filled = ndimage.binary_fill_holes(ndimage.binary_closing(np.pad(not_skin, 2), np.ones((3, 3))))
    return np.asarray(ndimage.binary_opening(filled, np.ones((5, 5)))[2:-2, 2:-2])


def nearness_of(face: Face, parts: Parts) -> NDArray[np.float32]:
    """Returns 1 on the lines that a person would draw, and less with the distance from them."""
    lines = (parts != np.roll(parts, 1, 0)) | (parts != np.roll(parts, 1, 1))
    lines[0], lines[:, 0] = False, False
    off_skin = Paints(face).off_skin
    for area in _FEATURES:
        lines[area] |= (parts[area] == FACE) & (off_skin[area] > 45)
    return np.asarray(1 / (1 + (ndimage.distance_transform_edt(~lines) / _NEAR) ** 2), dtype=np.float32)
