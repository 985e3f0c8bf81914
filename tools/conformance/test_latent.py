"""A tiny Stable Diffusion 3 with random weights, against diffusers and against Algorithm 2 in PyTorch."""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import diffusers
import numpy as np
import pytest
import tokenizers
import torch
import transformers
from PIL import Image
from torch.nn import functional

from fixtures.families import randomize
from fmps_export import trace

LATENT = [4, 8, 8]
PROMPT = "The  Café's 2 red cats, painted!"


def _tokenizer(padding):
    trained = tokenizers.Tokenizer(tokenizers.models.BPE(end_of_word_suffix="</w>"))
    trained.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trained.train_from_iterator(
        ["the red cat painted the cats"], tokenizers.trainers.BpeTrainer(end_of_word_suffix="</w>")
    )
    merges = [tuple(pair) for pair in json.loads(trained.to_str())["model"]["merges"]]
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    words = [*alphabet, *(c + "</w>" for c in alphabet), *map("".join, merges), "<|startoftext|>", "<|endoftext|>"]
    vocabulary = {word: i for i, word in enumerate(words)}
    return transformers.CLIPTokenizer(vocabulary, merges, pad_token=padding, model_max_length=32)


@pytest.fixture(scope="module")
def pipeline():
    torch.manual_seed(0)
    first, second = _tokenizer("<|endoftext|>"), _tokenizer("!")
    sizes = {"hidden_size": 16, "intermediate_size": 24, "projection_dim": 16, "num_attention_heads": 2}
    ends = {"bos_token_id": first.bos_token_id, "eos_token_id": 2}  # With 2, as in SD3, the largest token is the end.
    text = transformers.CLIPTextConfig(
        vocab_size=len(first), num_hidden_layers=2, max_position_embeddings=32, **sizes, **ends
    )
    networks = {
        "transformer": diffusers.SD3Transformer2DModel(
            sample_size=8,
            in_channels=4,
            out_channels=4,
            num_layers=2,
            attention_head_dim=8,
            num_attention_heads=2,
            caption_projection_dim=16,
            joint_attention_dim=40,
            pooled_projection_dim=32,
            pos_embed_max_size=12,
        ),
        "vae": diffusers.AutoencoderKL(
            block_out_channels=(8, 8),
            down_block_types=2 * ("DownEncoderBlock2D",),
            up_block_types=2 * ("UpDecoderBlock2D",),
            norm_num_groups=2,
            use_quant_conv=False,
            use_post_quant_conv=False,
            scaling_factor=1.5305,
            shift_factor=0.0609,
        ),
        "text_encoder": transformers.CLIPTextModelWithProjection(text),
        "text_encoder_2": transformers.CLIPTextModelWithProjection(text),
    }
    for network in networks.values():
        randomize(network)
        network.eval().requires_grad_(False)
    scheduler = diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0)
    return diffusers.StableDiffusion3Pipeline(
        **networks, scheduler=scheduler, tokenizer=first, tokenizer_2=second, text_encoder_3=None, tokenizer_3=None
    )


@pytest.fixture(scope="module")
def model(pipeline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sd3")
    pipeline.save_pretrained(folder / "pipeline")
    script = Path(__file__).parents[1] / "export.py"
    subprocess.run([sys.executable, script, folder / "pipeline", "-o", folder / "model"], check=True)
    return folder / "model"


def _decode(pipeline, latents):
    return pipeline.vae.decode(latents / 1.5305 + 0.0609).sample


def test_each_network_is_exported_rightly_and_packed_whole(fmps, model, tmp_path):
    assert fmps("check", model, model / "encoder", model / "decoder").count("gradient within") == 2
    fmps("pack", model / "model.onnx", "-o", tmp_path / "packed")
    packed = [tmp_path / "packed" / part for part in (".", "encoder", "decoder")]
    assert fmps("check", *packed).count("gradient within") == 2


def test_a_prompt_gives_the_picture_that_diffusers_gives(pipeline, model, sample, starting_noise):
    noise = torch.from_numpy(starting_noise(LATENT))[None]

    def theirs(prompt):
        return _decode(pipeline, pipeline(prompt, num_inference_steps=6, latents=noise, output_type="latent").images)[0]

    want, got = theirs(PROMPT), sample("generate", "--model", model, "--prompt", PROMPT, "--steps", 6)
    assert np.abs(got - want.numpy()).max() < 1e-3 * want.abs().max()
    assert (theirs(PROMPT[:-1]) - want).abs().max() > 1e-2 * want.abs().max(), "one token must matter"


def test_fmps_free_follows_a_style_through_the_decoder(pipeline, model, sample, starting_noise, tmp_path):
    torch.manual_seed(1)
    features = torch.nn.Sequential(torch.nn.Conv2d(3, 6, 3), torch.nn.Tanh()).eval().requires_grad_(False)
    trace(features, {"x": torch.zeros(1, 3, 16, 16)}, tmp_path / "style.onnx")
    levels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    Image.fromarray(levels).save(tmp_path / "painting.png")

    def gram(picture):
        places = features(picture).flatten(2)
        return places @ places.mT

    def algorithm_2(strength):
        wanted = gram(torch.from_numpy(levels).permute(2, 0, 1)[None] / 127.5 - 1)
        prompted, plain, pooled, plain_pooled = pipeline.encode_prompt(PROMPT, None, None)
        pipeline.scheduler.set_timesteps(6)
        times = pipeline.scheduler.sigmas
        x = origin = torch.from_numpy(starting_noise(LATENT))[None]
        for t, s in pairwise(times):
            c, u = (
                pipeline.transformer(x, tokens, pool, 1000 * t[None]).sample
                for tokens, pool in ((prompted, pooled), (plain, plain_pooled))
            )
            v, correction = u + 7 * (c - u), 0
            if t < 1:
                x.requires_grad_()
                (g,) = torch.autograd.grad((gram(_decode(pipeline, (x - t * origin) / (1 - t))) - wanted).norm(), x)
                correction = strength * t / (1 - t) * v.norm() * functional.normalize(g.flatten(), dim=0).view_as(g)
            x = (x - (t - s) * (v + correction)).detach()
        return _decode(pipeline, x)[0].numpy()

    flags = ["--style", tmp_path / "painting.png", "--network", f"style={tmp_path / 'style.onnx'}"]
    want, got = algorithm_2(1), sample("generate", "--model", model, "--prompt", PROMPT, "--steps", 6, *flags)
    assert np.abs(got - want).max() < 2e-3 * np.abs(want).max()
    assert np.abs(algorithm_2(0) - want).max() > 0.1 * np.abs(want).max(), "the style must matter"
