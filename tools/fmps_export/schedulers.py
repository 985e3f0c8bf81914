"""Translates a diffusers scheduler into the keys of model.json, or refuses it."""

import inspect
from typing import Any

import diffusers

from .case import ExportError
from .folder import Config

_PREDICTIONS = {"epsilon": "noise", "sample": "clean", "v_prediction": "v"}
_BETAS = {"linear": "linear", "scaled_linear": "scaled-linear", "squaredcos_cap_v2": "cosine"}

_INERT = {
    *("base_shift", "max_shift", "base_image_seq_len", "max_image_seq_len", "time_shift_type", "flow_shift"),
    *("dynamic_thresholding_ratio", "sample_max_value"),
}
"""These matter only beside a setting that is refused."""

_SOLVER = {
    *("timestep_spacing", "steps_offset", "interpolation_type", "final_sigmas_type", "set_alpha_to_one"),
    *("use_karras_sigmas", "use_exponential_sigmas", "use_beta_sigmas", "use_lu_lambdas", "lambda_min_clipped"),
    *("sigma_min", "sigma_max", "variance_type", "eta", "noise_sampler_seed", "skip_prk_steps", "predict_x0"),
    *("algorithm_type", "solver_type", "solver_order", "predictor_order", "corrector_order", "disable_corrector"),
    *("lower_order_final", "euler_at_final"),
}
"""These choose a diffusion model's solver and its steps, for which FMPS has its own. They do not describe the model."""


Settings = dict[str, Any]


def convention_of(saved: Settings) -> Config:
    """Takes the contents of scheduler_config.json."""
    kind = saved["_class_name"]
    # As in diffusers, a missing key has its default, and one that the class does not take is dropped.
    parameters = inspect.signature(getattr(diffusers, kind)).parameters if hasattr(diffusers, kind) else {}
    settings = {key: saved.get(key, parameter.default) for key, parameter in parameters.items()}
    if kind.startswith("FlowMatch") and "shift" in settings:
        return _flow(kind, settings)
    if "beta_start" in settings:
        return _diffusion(kind, settings)
    raise ExportError(f"FMPS has no match for the schedule of this {kind}")


def _refuse_others(kind: str, settings: Settings, handled: set[str]) -> None:
    """Every other setting must be off, so that one which diffusers adds later is not ignored."""
    if others := [f"{key}={value!r:.20}" for key, value in settings.items() if value and key not in handled | _INERT]:
        raise ExportError(f"FMPS has no match for {' and '.join(others)} in this {kind}")


def _flow(kind: str, settings: Settings) -> Config:
    _refuse_others(kind, settings, {"num_train_timesteps", "shift"})
    steps, shift = settings["num_train_timesteps"], settings["shift"]
    last = shift / (steps + shift - 1)  # The scheduler shifts its least time, and then shifts its steps again.
    return {"prediction": "velocity", "time": {"noise": steps, "data": 0}, "shift": shift, "lastTime": last}


def _diffusion(kind: str, settings: Settings) -> Config:
    betas = _BETAS.get(settings["beta_schedule"])
    prediction = _PREDICTIONS.get(settings.get("prediction_type", "epsilon"))
    steps, clamp = settings["num_train_timesteps"], settings.get("clip_sample", False)
    fits = {
        "beta_schedule": betas,
        "prediction_type": prediction,
        "clip_sample_range": not clamp or settings.get("clip_sample_range") == 1,
        "timestep_type": settings.get("timestep_type") == "discrete",
    }
    applied = {"num_train_timesteps", "beta_start", "beta_end", "clip_sample", *(key for key in fits if fits[key])}
    _refuse_others(kind, settings, applied | _SOLVER)
    ends = {} if betas == "cosine" else {"start": settings["beta_start"], "end": settings["beta_end"]}
    return {
        "prediction": prediction,
        "time": {"noise": steps - 1, "data": 0},
        "diffusion": {"betas": betas, **ends, "steps": steps},
        "clamp": clamp,
    }
