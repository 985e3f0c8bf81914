"""Loads a diffusers model, and reads its conventions from its scheduler."""

from collections.abc import Callable
from typing import Any

import diffusers
import torch

from .case import ExportError
from .folder import Config

_PREDICTIONS = {"epsilon": "noise", "sample": "clean", "v_prediction": "v"}
_BETAS = {"linear": "linear", "scaled_linear": "scaled-linear", "squaredcos_cap_v2": "cosine"}


def _find_config(kind: Any, source: str, subfolders: list[str]) -> tuple[dict[str, Any], str]:
    """A pipeline keeps each part in a subfolder, and older ones keep them all at the top."""
    failure = None
    for subfolder in subfolders:
        try:
            return kind.load_config(source, subfolder=subfolder), subfolder
        except OSError as error:
            failure = error
    raise ExportError(f"{source} has no {kind.config_name}: {failure}")


def load_network(source: str) -> tuple[torch.nn.Module, Callable[..., Any], Config]:
    """Returns the network at a hub name or in a folder, how to call it, and its part of model.json."""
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
    kind, steps = settings["_class_name"], settings.get("num_train_timesteps", 1000)
    if kind.startswith("FlowMatch") and not settings.get("use_dynamic_shifting"):
        shift = settings.get("shift", 1)
        last = shift / (steps + shift - 1)  # The scheduler shifts its least time, and then shifts its steps again.
        return {"prediction": "velocity", "time": {"noise": steps, "data": 0}, "shift": shift, "lastTime": last}

    betas = _BETAS.get(settings.get("beta_schedule", ""))
    prediction = _PREDICTIONS.get(settings.get("prediction_type", "epsilon"))
    unmatched = [key for key in ("trained_betas", "rescale_betas_zero_snr", "thresholding") if settings.get(key)]
    if settings.get("clip_sample") and settings.get("clip_sample_range", 1) != 1:
        unmatched.append("clip_sample_range")
    if unmatched or not betas or not prediction:
        what = " and ".join(unmatched) or "schedule"
        raise ExportError(f"FMPS has no match for the {what} of this {kind}; if a --convention fits, name it")
    ends = {} if betas == "cosine" else {"start": settings["beta_start"], "end": settings["beta_end"]}
    return {
        "prediction": prediction,
        "time": {"noise": steps - 1, "data": 0},
        "diffusion": {"betas": betas, **ends, "steps": steps},
        "clamp": settings.get("clip_sample", False),
    }
