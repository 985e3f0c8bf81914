"""Writes a Stable Diffusion 3 pipeline as a model folder, with its two CLIP encoders and without T5."""

from pathlib import Path
from typing import Any

import diffusers
import torch
from torch import Tensor, nn
from torch.nn import functional

from .case import Exporter, ExportError, export_case, staged
from .folder import completed, write_json
from .schedulers import convention_of

_T5_LENGTH = 256
"""Without T5, diffusers gives the network this many rows of zeros in its place."""


def is_sd3(source: str) -> bool:
    try:
        return bool(diffusers.DiffusionPipeline.load_config(source)["_class_name"] == "StableDiffusion3Pipeline")
    except OSError:
        return False


class _Encoder(nn.Module):
    def __init__(self, pipeline: Any) -> None:
        super().__init__()
        self.clips = nn.ModuleList([pipeline.text_encoder, pipeline.text_encoder_2])
        self.width: int = pipeline.transformer.config.joint_attention_dim

    def forward(self, first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
        outputs = [clip(ids, output_hidden_states=True) for clip, ids in zip(self.clips, (first, second), strict=True)]
        tokens = torch.cat([output.hidden_states[-2] for output in outputs], dim=-1)
        pooled = torch.cat([output.text_embeds for output in outputs], dim=-1)
        return functional.pad(tokens, (0, self.width - tokens.shape[-1], 0, _T5_LENGTH)), pooled


class _Velocity(nn.Module):
    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, x: Tensor, t: Tensor, tokens: Tensor, pooled: Tensor) -> Any:
        return self.transformer(x, timestep=t, encoder_hidden_states=tokens, pooled_projections=pooled).sample


class _Decoder(nn.Module):
    def __init__(self, autoencoder: Any) -> None:
        super().__init__()
        self.autoencoder = autoencoder

    def forward(self, latents: Tensor) -> Any:
        return self.autoencoder.decode(latents).sample


def export_sd3(source: str, folder: Path, shape: list[int] | None, exporter: Exporter) -> None:
    """Each network gets a folder that `fmps check` reads. `shape` is that of a latent."""
    pipeline = diffusers.StableDiffusion3Pipeline.from_pretrained(
        source, text_encoder_3=None, tokenizer_3=None, low_cpu_mem_usage=False
    ).to(torch.float32)
    if type(pipeline.scheduler) is not diffusers.FlowMatchEulerDiscreteScheduler:
        raise ExportError("FMPS matches an SD3 pipeline only with a FlowMatchEulerDiscreteScheduler")
    convention, autoencoder = convention_of(pipeline.scheduler.config), pipeline.vae.config
    shape = shape or [pipeline.transformer.config.in_channels, *2 * [pipeline.default_sample_size]]
    tokenizers = {"tokenizer.json": pipeline.tokenizer, "tokenizer-2.json": pipeline.tokenizer_2}
    length, encoder, random = pipeline.tokenizer_max_length, _Encoder(pipeline), torch.Generator().manual_seed(0)

    def tokens(text: str) -> dict[str, Tensor]:
        options = {"padding": "max_length", "max_length": length, "return_tensors": "pt"}
        return {f"tokens_{i}": tokenizer(text, **options).input_ids for i, tokenizer in enumerate(tokenizers.values())}

    @torch.no_grad()
    def example(text: str, time: float) -> dict[str, Tensor]:
        inputs = {"x": torch.randn(1, *shape, generator=random), "t": torch.tensor([time])}
        return inputs | dict(zip(("tokens", "pooled"), encoder(*tokens(text).values()), strict=True))

    latents = [{"x": torch.randn(1, *shape, generator=random)}]
    # The second example exposes what tracing froze into a file.
    examples = [example("", 800.0), example("a red cat", 350.0)]
    with staged(folder) as stage:
        export_case(_Velocity(pipeline.transformer), examples, stage, exporter=exporter)
        export_case(encoder, [tokens(""), tokens("a red cat")], stage / "encoder", exporter=exporter)
        export_case(_Decoder(pipeline.vae), latents, stage / "decoder", exporter=exporter)
        for name, tokenizer in tokenizers.items():
            tokenizer.backend_tokenizer.enable_padding(pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token)
            tokenizer.backend_tokenizer.save(str(stage / name), pretty=False)
        picture = [3, *(side * pipeline.vae_scale_factor for side in shape[1:])]
        config = {
            "shape": shape,
            **convention,
            "prompt": {"tokenizer": list(tokenizers), "encoder": "encoder/model.onnx", "guidance": 7},
            "decoder": {"network": "decoder/model.onnx", "shape": picture}
            | {"scale": autoencoder.scaling_factor, "shift": autoencoder.shift_factor or 0},
            "defaults": {"generate": {"steps": 28}},
        }
        write_json(stage / "model.json", completed(config, folder))
