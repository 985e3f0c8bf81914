"""Writes a picture network from the hub as a guide: its ONNX file, its test case and guide.json."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .case import ExportError, export_case, staged
from .folder import Config, write_json


def export_guide(
    source: str, folder: Path, compare: str | None, layers: Sequence[int], size: int | None = None
) -> None:
    """The guide returns the features after each of the layers, or with none, an embedding of length 1."""
    try:
        module, config = (_from_timm if source.startswith("timm/") else _from_transformers)(source, layers)
    except (OSError, IndexError, ValueError) as error:
        raise ExportError(f"{source} could not be loaded with these layers: {error}") from error
    own_side = config.pop("side")
    side = size or own_side
    random = torch.Generator().manual_seed(0)
    examples = [{"x": torch.randn(batch, 3, side, side, generator=random)} for batch in (2, 1)]
    config = {"name": source, "network": "model.onnx", **({"compare": compare} if compare else {}), **config}
    with staged(folder) as stage:
        export_case(module, examples, stage, dynamic={"x": [0]}, advice="Check --layers and --size.")
        write_json(stage / "guide.json", config)


class _Timm(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor) -> Tensor | tuple[Tensor, ...]:
        output = self.network(x)
        return tuple(output) if isinstance(output, list) else functional.normalize(output)


def _from_timm(source: str, layers: Sequence[int]) -> tuple[nn.Module, Config]:
    """A layer is a stage of a convolutional network, where 0 is the stem, or a block of a transformer."""
    import timm

    options = {"features_only": True, "out_indices": tuple(layers)} if layers else {"num_classes": 0}
    network = timm.create_model(f"hf_hub:{source}", pretrained=True, **options)
    data = network.pretrained_cfg
    return _Timm(network), {"side": data["input_size"][1], "mean": data["mean"], "deviation": data["std"]}


class _Transformer(nn.Module):
    def __init__(self, network: Any, layers: Sequence[int]) -> None:
        super().__init__()
        self.network, self.layers = network, layers

    def forward(self, x: Tensor) -> Tensor | tuple[Tensor, ...]:
        output = self.network(pixel_values=x, output_hidden_states=True)
        if not self.layers:
            return functional.normalize(output.pooler_output.flatten(1))
        states = [output.hidden_states[layer] for layer in self.layers]
        if states[0].ndim == 4:
            return tuple(states)
        patches = (x.shape[-1] // self.network.config.patch_size) ** 2  # They follow the class token.
        return tuple(state[:, -patches:] for state in states)


def _from_transformers(source: str, layers: Sequence[int]) -> tuple[nn.Module, Config]:
    """A layer is the number of blocks to pass. Of a model such as CLIP, only the half for pictures is kept."""
    import transformers

    network = transformers.AutoModel.from_pretrained(source, attn_implementation="eager")
    network = getattr(network, "vision_model", network)
    if network.main_input_name != "pixel_values":
        raise ValueError("it does not take pictures")
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    settings = processor.to_dict()
    side = max((settings.get("crop_size") or settings["size"]).values())
    return _Transformer(network, layers), {"side": side, **_normalization(processor, side)}


def _normalization(processor: Any, side: int) -> Config:
    """Measures it on flat pictures, since each kind of processor has its own settings that change it."""

    def processed(*colour: int) -> Tensor:
        picture = torch.tensor(colour, dtype=torch.uint8).view(3, 1, 1).repeat(1, side, side)
        pixels: Tensor = processor(picture, return_tensors="pt").pixel_values[0].double()
        return pixels[:, pixels.shape[1] // 2, pixels.shape[2] // 2]

    black, white = processed(0, 0, 0), processed(255, 255, 255)
    if not torch.allclose(processed(255, 51, 0), black.lerp(white, black.new_tensor([1, 0.2, 0])), atol=1e-4):
        raise ExportError("its image processor reorders or mixes the colours, which a guide cannot; export it yourself")
    deviation = 1 / (white - black)
    numbers = {"mean": 0 - black * deviation, "deviation": deviation}
    return {key: [float(f"{x:.6g}") for x in tensor.tolist()] for key, tensor in numbers.items()}
