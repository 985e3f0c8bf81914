"""Loads a diffusers model, and reads its conventions from its scheduler."""

from collections.abc import Callable
from typing import Any

import diffusers
import torch

from .case import ExportError
from .folder import Config
from .schedulers import convention_of


def _find_config(kind: Any, source: str, subfolders: list[str]) -> tuple[dict[str, Any], str]:
    """A pipeline keeps each part in a subfolder, and older ones keep them all at the top."""
    failure = None
    for subfolder in subfolders:
        try:
            return kind.load_config(source, subfolder=subfolder), subfolder
        except OSError as error:
            failure = error
    raise ExportError(f"{source} has no {kind.config_name}: {failure}")


def pipeline_parts(source: str) -> list[str]:
    """Lists the models, schedulers and tokenizers of a pipeline. A lone model has none."""
    try:
        index = diffusers.DiffusionPipeline.load_config(source)
    except OSError:
        return []
    # A part is saved as its library and its class, and an optional one that is absent as two nulls.
    return [name for name, entry in index.items() if isinstance(entry, list) and entry and all(entry)]


def load_network(source: str) -> tuple[torch.nn.Module, Callable[..., Any], Config]:
    """Returns the network at a hub name or in a folder, how to call it, and its part of model.json."""
    if others := [part for part in pipeline_parts(source) if part not in ("unet", "transformer", "scheduler")]:
        raise ExportError(
            f"{source} needs its {' and '.join(others)}, and only a Stable Diffusion 3 pipeline is exported with such "
            'parts; export each network by itself, as "Latent models" in docs/porting.md shows'
        )
    settings, subfolder = _find_config(diffusers.UNet2DModel, source, ["unet", "transformer", ""])
    kind = settings["_class_name"]
    if kind not in ("UNet2DModel", "DiTTransformer2DModel"):
        raise ExportError(f"{source} holds a {kind}; export it with a function of your own, as docs/porting.md shows")
    network = getattr(diffusers, kind).from_pretrained(source, subfolder=subfolder, low_cpu_mem_usage=False)

    size = network.config.sample_size
    if size is None:
        config: Config = {}
    else:
        config = {"shape": [network.config.in_channels, *([size, size] if isinstance(size, int) else size)]}
    if classes := network.config.get("num_class_embeds") or network.config.get("num_embeds_ada_norm"):
        config["labels"] = {"count": classes}
    return network, lambda x, t, label=None: network(x, t, class_labels=label), config


def read_convention(source: str) -> Config:
    """Returns the keys of model.json that the model's scheduler implies."""
    try:
        settings, _ = _find_config(diffusers.DDPMScheduler, source, ["scheduler", ""])
    except ExportError as error:
        raise ExportError(f"{source} has no scheduler; give the whole pipeline, or name a --convention") from error
    try:
        return convention_of(settings)
    except ExportError as error:
        raise ExportError(f"{error}; if a --convention fits, name it") from error
