#!/usr/bin/env python3
"""Writes the test cases in the testdata folders that are missing. To remake one, remove its folder."""

from pathlib import Path

import torch

from fixtures import families, learning, pictures
from fmps_export import Exporter, export_case

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "internal" / "check" / "testdata" / "families"

# The opset for the torchscript exporter, and for dynamo. Together they span all that the exporters write.
OPSETS = {
    families.ddpm: (14, 18),
    families.ncsnpp: (17, 20),
    families.adm: (12, 21),
    families.dit: (16, 23),
    families.mmdit: (18, 23),
    families.autoencoder_kl: (15, 22),
    families.autoencoder_tiny: (11, 19),
    families.resnet: (11, 20),
    families.mobilenet: (14, 18),
    families.convnext: (13, 20),
    families.vit: (20, 24),
    families.clip_image: (17, 20),
    families.clip_text: (19, 23),
    families.layers: (11, None),
    families.modern_layers: (None, 23),
}


def main() -> None:
    if not (learner := ROOT / "internal" / "train" / "testdata" / "learner").exists():
        learning.write(learner)
    if not (saved := ROOT / "internal" / "testkit" / "scenario" / "testdata").exists():
        pictures.write(saved)
    exporters: list[Exporter] = ["torchscript", "dynamo"]
    for build, opsets in OPSETS.items():
        for exporter, opset in zip(exporters, opsets, strict=True):
            folder = FOLDER / f"{build.__name__}-{exporter}-{opset}"
            if opset is None or folder.exists():
                continue
            torch.manual_seed(0)
            family = build()
            families.randomize(family.module)
            module, examples = families.Called(family), [family.traced_on or family.inputs, family.inputs]
            export_case(module, examples, folder, exporter=exporter, opset=opset, dynamic=family.dynamic)
            print(folder.name)


if __name__ == "__main__":
    main()
